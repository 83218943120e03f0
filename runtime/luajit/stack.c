#include "runtime/luajit/stack.h"

#include "runtime/lua/chunks.h"
#include "runtime/luajit/fields.h"
#include "runtime/luajit/prototypes.h"

static const struct script_layout layouts[] = {
#include "runtime/luajit/layouts.inc"
};

/* Below a call's base lie its link and its function. The link is the caller's pc, or else the distance to the caller's
 * base with one of these in its low bits. */
enum link {
	LINK_SCRIPT,
	LINK_NATIVE,
	LINK_CONTINUATION, /* of a metamethod or a callback; the caller's pc and what to do next lie further below */
	LINK_ARGUMENTS,    /* the function has moved above its variable arguments */
	LINK_PROTECTED_NATIVE = 5,
	LINK_MASK = 7,
};

enum {
	BELOW_LINK = SCRIPT_WORD,
	BELOW_FUNCTION = 2 * SCRIPT_WORD,
	BELOW_CONTINUED_PC = 3 * SCRIPT_WORD,
	BELOW_CONTINUATION = 4 * SCRIPT_WORD,
	CONTINUATION_OF_CALLBACK = 1,
	ENTRY_FLAGS = 3,
	MAX_GLOBALS = 1 << 16,
};

struct call {
	uint64_t base, pc;  /* the pc may be 0 */
	uint64_t function;  /* 0 if only a trace knows it */
	uint64_t prototype; /* 0 if it is not written in Lua */
	bool is_sound;
};

struct function {
	const char *file;
	const char *description; /* for want of a name */
};

struct walk {
	struct luajit *luajit;
	struct script_reader *reader;
	uint64_t state, bottom, top; /* the base of the dummy at the bottom, and the end of the stack */
	struct luajit_snapshot snapshot;
};

bool luajit_choose_layout(struct luajit *luajit)
{
	return script_choose_layout(&luajit->reader, layouts, COUNT_OF(layouts), layouts[0].version);
}

static uint64_t entry_behind(struct script_reader *reader, uint64_t state, uint64_t entry)
{
	uint64_t next = entry ? script_word(reader, entry + script_number(reader, ENTRY_PREVIOUS))
			      : script_get(reader, state, STATE_ENTRY);

	next &= ~(uint64_t)ENTRY_FLAGS;
	return next > entry ? next : 0;
}

uint64_t luajit_entry_at(struct luajit *luajit, uint64_t state, uint64_t slot)
{
	struct script_reader *reader = &luajit->reader;
	uint64_t wanted = slot - script_number(reader, ENTRY_STATE), entry = 0;

	if (!slot || !luajit_is(reader, state, TYPE_THREAD))
		return 0;
	do
		entry = entry_behind(reader, state, entry);
	while (entry && entry < wanted);
	return entry == wanted ? entry : 0;
}

/* One that only protects C code has a negative number of results. */
uint64_t luajit_next_entry(struct luajit *luajit, uint64_t state, uint64_t after)
{
	struct script_reader *reader = &luajit->reader;

	do
		after = entry_behind(reader, state, after);
	while (after &&
	       (int32_t)script_uint(reader, after + script_number(reader, ENTRY_RESULTS), sizeof(int32_t)) < 0);
	return after;
}

static uint64_t slot_at(const struct walk *walk, uint64_t slot)
{
	bool restored;

	return luajit_slot(walk->reader, &walk->snapshot, slot, &restored);
}

static struct call call_at(const struct walk *walk, uint64_t base, uint64_t pc)
{
	struct script_reader *reader = walk->reader;
	struct call call = {.base = base, .pc = pc};
	bool restored;

	if (base <= walk->bottom || base > walk->top || base % SCRIPT_WORD)
		return call;
	uint64_t value = luajit_slot(reader, &walk->snapshot, base - BELOW_FUNCTION, &restored);
	call.function = !restored                                 ? luajit_object(reader, value, TYPE_FUNCTION)
			: luajit_is(reader, value, TYPE_FUNCTION) ? value
								  : 0;
	call.prototype = luajit_prototype_of(reader, call.function);
	if (restored && !call.function && pc)
		call.prototype = luajit_prototype_at(reader, pc);
	call.is_sound = call.prototype ? !pc || luajit_has_pc(reader, call.prototype, pc)
				       : script_get(reader, call.function, FUNCTION_KIND);
	return call;
}

/* The call that goes on at `pc` when the one at `base` returns. */
static struct call call_behind(const struct walk *walk, uint64_t base, uint64_t pc)
{
	return call_at(walk, base - BELOW_FUNCTION - luajit_slot_at(walk->reader, pc) * SCRIPT_WORD, pc);
}

/* Whether the interpreter's pc bears the call out. In one that is not written in Lua, it is behind the function's only
 * instruction, or else the link. */
static bool is_at_pc(const struct walk *walk, struct call call)
{
	return call.is_sound && call.pc &&
	       (call.prototype || call.pc == slot_at(walk, call.base - BELOW_LINK) ||
		call.pc == script_get(walk->reader, call.function, FUNCTION_CODE) + LUAJIT_INSTRUCTION_SIZE);
}

static const struct map *globals_of(const struct walk *walk)
{
	struct script_reader *reader = walk->reader;
	struct arena *arena = reader->process->arena;
	uint64_t table = script_get(reader, walk->state, STATE_GLOBALS), node = script_get(reader, table, TABLE_NODES);
	struct map *names = map_get(&walk->luajit->globals, table);

	if (names)
		return names;
	map_put(arena, &walk->luajit->globals, table, names = arena_new(arena, struct map));
	for (uint64_t left = min_u64(script_get(reader, table, TABLE_LAST_NODE) + 1, MAX_GLOBALS); left;
	     left--, node += script_number(reader, NODE_SIZE)) {
		uint64_t function = luajit_object(reader, script_get(reader, node, NODE_VALUE), TYPE_FUNCTION);
		uint64_t key = function ? luajit_object(reader, script_get(reader, node, NODE_KEY), TYPE_STRING) : 0;
		const char *name = luajit_string(reader, key), *alias = map_get(names, function);
		if (name && (!alias || strcmp(name, alias) < 0))
			map_put(arena, names, function, (void *)name);
	}
	return names;
}

/* A tail call leaves no mark, so the name at the caller may be that of a function which is gone. The table of globals
 * tells where it is. */
static const char *name_of(const struct walk *walk, struct call call, struct call caller, bool called_by_script)
{
	struct arena *arena = walk->reader->process->arena;
	const char *global = map_get(globals_of(walk), call.function);

	if (global || !called_by_script || !caller.prototype)
		return global;
	struct luajit_callee *callee = map_get(&walk->luajit->callees, caller.pc);
	if (!callee) {
		callee = arena_new(arena, struct luajit_callee);
		*callee = luajit_callee(walk->reader, caller.prototype, caller.pc);
		map_put(arena, &walk->luajit->callees, caller.pc, callee);
	}
	return callee->is_global && call.function ? NULL : callee->name;
}

static void push(const struct walk *walk, struct call call, const char *name, struct script_stack *stack)
{
	struct script_reader *reader = walk->reader;
	struct arena *arena = reader->process->arena;
	struct function *function = map_get(&walk->luajit->functions, call.prototype);

	if (!call.prototype) {
		if (name)
			script_stack_push(reader, stack, name, NULL, 0, ROLE_LIBRARY);
		return;
	}
	if (!function) {
		function = arena_new(arena, struct function);
		function->file = lua_chunk_file(
			arena, luajit_string(reader, script_get(reader, call.prototype, PROTOTYPE_SOURCE)));
		function->description = lua_chunk_function(arena, function->file,
							   script_get(reader, call.prototype, PROTOTYPE_FIRST_LINE));
		map_put(arena, &walk->luajit->functions, call.prototype, function);
	}
	script_stack_push(reader, stack, name ?: function->description, function->file,
			  luajit_line(reader, call.prototype, call.pc), 0);
}

static enum link kind_of(uint64_t link)
{
	return link % LUAJIT_INSTRUCTION_SIZE ? link & LINK_MASK : LINK_SCRIPT;
}

/* Pushes the call, and returns its caller. */
static struct call step(const struct walk *walk, struct call call, struct script_stack *stack)
{
	uint64_t base = call.base, link = slot_at(walk, base - BELOW_LINK);

	if (kind_of(link) == LINK_ARGUMENTS) {
		base -= link & ~(uint64_t)LINK_MASK;
		link = slot_at(walk, base - BELOW_LINK);
	}
	enum link kind = kind_of(link);
	bool continues = kind == LINK_CONTINUATION;
	bool calls_back = continues && slot_at(walk, base - BELOW_CONTINUATION) == CONTINUATION_OF_CALLBACK;
	uint64_t pc = continues && !calls_back ? slot_at(walk, base - BELOW_CONTINUED_PC) : 0;
	struct call caller = kind == LINK_SCRIPT ? call_behind(walk, base, link)
						 : call_at(walk, base - (link & ~(uint64_t)LINK_MASK), pc);

	/* An error's handler and a callback can have a dummy below them, whose function is the state. */
	caller.is_sound |= caller.base > walk->bottom &&
			   luajit_object(walk->reader, slot_at(walk, caller.base - BELOW_FUNCTION), TYPE_THREAD);
	caller.is_sound &= caller.base < call.base && (kind != LINK_SCRIPT || caller.prototype);
	push(walk, call, name_of(walk, call, caller, kind == LINK_SCRIPT), stack);
	stack->runs += kind == LINK_NATIVE || kind == LINK_PROTECTED_NATIVE || calls_back;
	return caller;
}

/* Takes the call for the innermost, if its links lead to the bottom. */
static bool read_from(const struct walk *walk, struct call call, struct script_stack *stack)
{
	while (call.is_sound)
		call = step(walk, call, stack);
	if (call.base != walk->bottom)
		stack->calls.count = stack->runs = 0;
	return call.base == walk->bottom;
}

static bool read_interpreted(const struct walk *walk, uint64_t base, uint64_t pc, struct script_stack *stack)
{
	struct call call = call_at(walk, base, pc);
	/* On the way into a call and out of it, the base is the callee's and the pc the caller's. */
	struct call caller = call_behind(walk, base, pc);

	if (pc && pc == script_get(walk->reader, call.function, FUNCTION_CODE))
		call = call_at(walk, base, pc + LUAJIT_INSTRUCTION_SIZE);
	return (is_at_pc(walk, call) && read_from(walk, call, stack)) ||
	       (is_at_pc(walk, caller) && caller.prototype && read_from(walk, caller, stack));
}

static bool read_calls(const struct walk *walk, const struct luajit_position *position, struct script_stack *stack)
{
	struct script_reader *reader = walk->reader;
	uint64_t global = script_get(reader, walk->state, STATE_GLOBAL),
		 base = script_get(reader, walk->state, STATE_BASE);

	if (walk->snapshot.trace)
		return read_from(walk, call_at(walk, walk->snapshot.base, walk->snapshot.pc), stack);
	if (luajit_current_state(reader, global) == walk->state &&
	    script_get(reader, global, GLOBAL_ACTIVITY) == script_number(reader, ACTIVITY_INTERPRETING))
		return read_interpreted(walk, position->bases[0], position->pc, stack) ||
		       read_interpreted(walk, position->bases[1], position->pc, stack) ||
		       read_interpreted(walk, base, position->pc, stack);
	/* The state has its base whenever other code than the interpreter's runs. */
	uint64_t pc = script_word(reader, entry_behind(reader, walk->state, 0) + script_number(reader, ENTRY_PC));
	struct call call = call_at(walk, base, pc);
	return read_from(walk, call.is_sound ? call : call_at(walk, base, 0), stack);
}

void luajit_read_stack(struct luajit *luajit, uint64_t state, const struct luajit_position *position,
		       struct script_stack *stack)
{
	struct script_reader *reader = &luajit->reader;
	uint64_t first = script_get(reader, state, STATE_STACK);
	struct walk walk = {luajit,
			    reader,
			    state,
			    first + BELOW_FUNCTION,
			    first + script_get(reader, state, STATE_STACK_SLOTS) * SCRIPT_WORD,
			    position->snapshot};

	stack->damaged |= !luajit_current_state(reader, script_get(reader, state, STATE_GLOBAL));
	/* Between two instructions the innermost call can be neither the one function nor the other. Then nothing
	 * says where its callers are. */
	if (!read_calls(&walk, position, stack)) {
		stack->split = true;
		script_stack_push(reader, stack, NULL, NULL, 0, 0);
	}
}
