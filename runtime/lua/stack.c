#include "runtime/lua/stack.h"

#include "runtime/lua/chunks.h"
#include "runtime/lua/fields.h"
#include "runtime/lua/names.h"

static const struct script_layout layouts[] = {
#include "runtime/lua/layouts.inc"
};

struct function {
	const char *file;
	const char *description; /* for want of a name */
};

/* What is known of an instruction. */
struct site {
	uint64_t line;
	bool callee_tried;
	const char *callee;
};

/* A call of a function that is written in Lua. */
struct activation {
	uint64_t prototype; /* 0 for any other call, and one that is half built */
	uint64_t first, last, saved;
};

bool lua_choose_layout(struct lua *lua, const char *version)
{
	return script_choose_layout(&lua->reader, layouts, COUNT_OF(layouts), version);
}

bool lua_is_state(struct lua *lua, uint64_t state)
{
	struct script_reader *reader = &lua->reader;

	return script_get(reader, state, OBJECT_TAG) == script_number(reader, TAG_THREAD) &&
	       lua_value_is(reader, script_get(reader, state, STATE_GLOBAL) + script_number(reader, GLOBAL_REGISTRY),
			    TAG_TABLE) &&
	       script_get(reader, state + script_number(reader, STATE_FIRST_CALL), CALL_FUNCTION) &&
	       !script_get(reader, state + script_number(reader, STATE_FIRST_CALL), CALL_PREVIOUS);
}

bool lua_is_running(struct lua *lua, uint64_t state)
{
	struct script_reader *reader = &lua->reader;

	return !script_get(reader, state, STATE_STATUS) &&
	       script_get(reader, state, STATE_CALL) != state + script_number(reader, STATE_FIRST_CALL);
}

/* Each begins with the address of the one before it. */
uint64_t lua_outermost_jump(struct lua *lua, uint64_t state)
{
	struct script_chain chain = {0};
	uint64_t outermost = 0;

	for (uint64_t jump = script_get(&lua->reader, state, STATE_JUMP); script_chain_follows(&chain, jump);
	     jump = script_word(&lua->reader, jump))
		outermost = jump;
	return outermost;
}

void lua_note_natives(struct lua *lua, uint64_t state, struct map *natives)
{
	struct script_reader *reader = &lua->reader;
	struct script_chain chain = {0};

	for (uint64_t call = script_get(reader, state, STATE_CALL); script_chain_follows(&chain, call);
	     call = script_get(reader, call, CALL_PREVIOUS)) {
		uint64_t value = script_get(reader, call, CALL_FUNCTION),
			 object = script_get(reader, value, VALUE_OBJECT);
		if (lua_value_is(reader, value, TAG_NATIVE))
			map_put(reader->process->arena, natives, object, lua);
		else if (lua_value_is(reader, value, TAG_NATIVE_CLOSURE))
			map_put(reader->process->arena, natives, script_get(reader, object, CLOSURE_NATIVE), lua);
	}
}

static bool has_status(struct script_reader *reader, uint64_t call, unsigned status)
{
	return script_get(reader, call, CALL_STATUS) & script_number(reader, status);
}

static bool is_native(struct script_reader *reader, uint64_t call)
{
	return script_has(reader, STATUS_NATIVE) ? has_status(reader, call, STATUS_NATIVE)
						 : !has_status(reader, call, STATUS_SCRIPT);
}

/* A call that returns has its results in the function's place, and one that is replaced by a tail call the next
 * function. Then the saved pc is not in that function. */
static struct activation activation_of(struct script_reader *reader, uint64_t call)
{
	uint64_t value = script_get(reader, call, CALL_FUNCTION);

	if (is_native(reader, call) || !lua_value_is(reader, value, TAG_CLOSURE))
		return (struct activation){0};
	struct activation found = {script_get(reader, script_get(reader, value, VALUE_OBJECT), CLOSURE_PROTOTYPE),
				   .saved = script_get(reader, call, CALL_PC)};
	found.first = script_get(reader, found.prototype, PROTOTYPE_CODE);
	found.last = found.first + script_get(reader, found.prototype, PROTOTYPE_CODE_COUNT) * LUA_INSTRUCTION_SIZE;
	if (script_get(reader, found.prototype, OBJECT_TAG) != script_number(reader, TAG_PROTOTYPE) ||
	    found.saved < found.first || found.saved > found.last)
		return (struct activation){0};
	return found;
}

/* 5.3 has each instruction's line. 5.4 has the distance from the line before, and marks with whole lines. */
static uint64_t line_of(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	uint64_t lines = script_get(reader, prototype, PROTOTYPE_LINES);
	uint64_t line = script_get(reader, prototype, PROTOTYPE_FIRST_LINE), next = 0;
	uint64_t mark = script_get(reader, prototype, PROTOTYPE_MARKS);

	if (!lines)
		return 0;
	if (!script_has(reader, PROTOTYPE_MARKS))
		return script_uint(reader, lines + pc * sizeof(int32_t), sizeof(int32_t));
	for (uint64_t left = script_get(reader, prototype, PROTOTYPE_MARK_COUNT);
	     left && script_may_read(reader) && script_get(reader, mark, MARK_PC) <= pc;
	     left--, mark += script_number(reader, MARK_SIZE)) {
		next = script_get(reader, mark, MARK_PC) + 1;
		line = script_get(reader, mark, MARK_LINE);
	}
	for (; next <= pc && script_may_read(reader); next++)
		line += (uint64_t)(int8_t)script_uint(reader, lines + next, 1);
	return line;
}

/* A pc is behind its instruction, unless the function has not begun. */
static uint64_t index_of(struct activation activation, uint64_t pc)
{
	return (pc - activation.first) / LUA_INSTRUCTION_SIZE - (pc > activation.first);
}

static struct site *site_at(struct lua *lua, struct activation activation, uint64_t pc)
{
	uint64_t index = index_of(activation, pc), address = activation.first + index * LUA_INSTRUCTION_SIZE;
	struct site *site = map_get(&lua->sites, address);

	if (!site) {
		site = arena_new(lua->reader.process->arena, struct site);
		site->line = line_of(&lua->reader, activation.prototype, index);
		map_put(lua->reader.process->arena, &lua->sites, address, site);
	}
	return site;
}

static const struct function *function_of(struct lua *lua, uint64_t prototype)
{
	struct script_reader *reader = &lua->reader;
	struct arena *arena = reader->process->arena;
	struct function *function = map_get(&lua->functions, prototype);

	if (!function) {
		function = arena_new(arena, struct function);
		function->file =
			lua_chunk_file(arena, lua_string(reader, script_get(reader, prototype, PROTOTYPE_SOURCE)));
		function->description =
			lua_chunk_function(arena, function->file, script_get(reader, prototype, PROTOTYPE_FIRST_LINE));
		map_put(arena, &lua->functions, prototype, function);
	}
	return function;
}

/* The caller's instruction names the function only if that very instruction has called it. */
static const char *name_of(struct lua *lua, const struct map *loaded, uint64_t call)
{
	struct script_reader *reader = &lua->reader;
	const char *name = map_get(loaded, script_get(reader, script_get(reader, call, CALL_FUNCTION), VALUE_OBJECT));
	uint64_t previous = script_get(reader, call, CALL_PREVIOUS);

	if (name || has_status(reader, call, STATUS_TAIL) || has_status(reader, call, STATUS_FRESH) ||
	    has_status(reader, previous, STATUS_INTERRUPTED))
		return name;
	struct activation caller = activation_of(reader, previous);
	if (!caller.prototype)
		return NULL;
	struct site *site = site_at(lua, caller, caller.saved);
	if (!site->callee_tried)
		site->callee = lua_called_name(reader, caller.prototype, index_of(caller, caller.saved));
	site->callee_tried = true;
	return site->callee;
}

static void push_script(struct lua *lua, const struct map *loaded, uint64_t call, struct script_moment moment,
			struct script_stack *stack)
{
	struct script_reader *reader = &lua->reader;
	struct activation activation = activation_of(reader, call);

	if (!activation.prototype) {
		script_stack_push(reader, stack, NULL, NULL, 0, 0);
		return;
	}
	/* 5.3 saves its pc at each instruction. */
	uint64_t pc = script_has(reader, STATUS_SCRIPT) ? activation.saved
							: script_current_pc(moment, activation.first, activation.last,
									    LUA_INSTRUCTION_SIZE, activation.saved);
	const struct function *function = function_of(lua, activation.prototype);
	script_stack_push(reader, stack, name_of(lua, loaded, call) ?: function->description, function->file,
			  pc ? site_at(lua, activation, pc)->line : 0, 0);
}

static const struct map *loaded_of(struct lua *lua, uint64_t state)
{
	uint64_t global = script_get(&lua->reader, state, STATE_GLOBAL);
	struct map *loaded = map_get(&lua->loaded, global);

	if (!loaded) {
		loaded = arena_new(lua->reader.process->arena, struct map);
		lua_read_loaded(&lua->reader, global, loaded);
		map_put(lua->reader.process->arena, &lua->loaded, global, loaded);
	}
	return loaded;
}

void lua_read_stack(struct lua *lua, uint64_t state, struct script_moment moment, struct script_stack *stack)
{
	struct script_reader *reader = &lua->reader;
	uint64_t bottom = state + script_number(reader, STATE_FIRST_CALL), call = script_get(reader, state, STATE_CALL);
	const struct map *loaded = loaded_of(lua, state);
	struct script_chain chain = {0};
	size_t scripted = 0;

	for (; call != bottom && script_chain_follows(&chain, call); call = script_get(reader, call, CALL_PREVIOUS)) {
		if (!is_native(reader, call)) {
			push_script(lua, loaded, call, moment, stack);
			stack->runs += has_status(reader, call, STATUS_FRESH);
			scripted = stack->calls.count;
		} else if (name_of(lua, loaded, call)) {
			script_stack_push(reader, stack, name_of(lua, loaded, call), NULL, 0, ROLE_LIBRARY);
		}
		moment = (struct script_moment){0};
	}
	/* C functions that no script has called have no loop to stand at. */
	stack->calls.count = scripted;
	stack->damaged |= call != bottom;
}
