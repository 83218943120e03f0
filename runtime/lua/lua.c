/* Lua 5.3 and 5.4. Many programs link it in and export none of it, so it is known by a frame of one of the functions
 * that enter it. The states are found in the frames that those have called. */
#include "base/text.h"
#include "runtime/lua/stack.h"
#include "symbolize/symbols.h"

#define VERSION_MARK "Lua 5."

enum {
	MAX_ENTRY_DEPTH = 8,  /* frames from an entry to the loop */
	MIN_LOOP_SIZE = 3000, /* those between are all much smaller */
	MAX_STATES = 1024,    /* that run on one thread; Lua itself stops at 200 */
};

struct instance {
	struct lua lua;
	uint64_t entry; /* an address in one of those functions, or 0 */
	bool tried;
};

/* A state that runs on a thread. */
struct running {
	uint64_t order; /* the index of `entry` */
	uint64_t state;
	const struct report_frame *entry; /* none of its frames lies further out */
};

struct search {
	struct lua *lua;
	const struct task *task;
	const struct report_frame *entry;
	struct map seen;
	VEC(struct running) states;
};

static void *attach(const struct runtime_host *host)
{
	struct instance instance = {.lua.reader = {.process = host->process, .title = "Lua", .language = "lua"}};

	return arena_copy(host->process->arena, &instance, sizeof instance);
}

static bool is_entry(const char *symbol)
{
	/* The last two are those of 5.1, which deserves its warning. */
	static const char *const entries[] = {"lua_pcallk", "lua_callk", "lua_resume", "lua_pcall", "lua_call"};

	if (!symbol || !text_begins_with(symbol, "lua_"))
		return false;
	size_t length = strcspn(symbol, ".@");
	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (length == strlen(entries[i]) && text_begins_with(symbol, entries[i]))
			return true;
	return false;
}

static unsigned role_of(void *instance, const struct report_site *site)
{
	struct instance *self = instance;

	if (!self->entry && is_entry(site->symbol))
		self->entry = site->pc;
	return 0;
}

static bool is_open(struct instance *self)
{
	struct script_reader *reader = &self->lua.reader;
	struct process *process = reader->process;

	if (self->tried || !self->entry)
		return reader->fields;
	self->tried = true;
	reader->module = module_at(process, self->entry);
	if (!reader->module || symbols_address(process, reader->module, "luaJIT_setmode"))
		return false;
	/* "$LuaVersion: Lua 5.4.4  Copyright..." */
	const char *text = memory_string(process, symbols_address(process, reader->module, "lua_ident"),
					 SCRIPT_MAX_VERSION_LENGTH);
	const char *version = text ? strstr(text, VERSION_MARK) : NULL;
	if (version) {
		version += strlen("Lua ");
		reader->version = arena_string(process->arena, version, strspn(version, "0123456789."));
		version = arena_string(process->arena, version, strlen("5.4"));
	}
	return lua_choose_layout(&self->lua, version);
}

/* A state's protected calls prove its thread. One that has none was entered by lua_call(). */
static bool note_state(void *data, uint64_t state, uint64_t slot)
{
	struct search *search = data;
	struct script_reader *reader = &search->lua->reader;

	(void)slot;
	if (map_get(&search->seen, state) || !lua_is_state(search->lua, state))
		return false;
	uint64_t jump = lua_outermost_jump(search->lua, state);
	if (!jump && lua_is_running(search->lua, state) && !script_symbol_begins(search->entry, "lua_call"))
		return false;
	map_put(reader->process->arena, &search->seen, state, search);
	const struct report_frame *entry = jump ? script_host_holding(reader, search->task, NULL, jump) : search->entry;
	if (entry && lua_is_running(search->lua, state))
		vec_push(reader->process->arena, &search->states,
			 (struct running){(uint64_t)(entry - search->task->native.at), state, entry});
	if (search->states.count == MAX_STATES)
		warnings_add(reader->process->warnings, "Lua states past the limit of %d on one thread are left out",
			     MAX_STATES);
	return search->states.count == MAX_STATES;
}

/* Calls `visit` with each frame of the interpreter near an entry, from the outermost on, until it returns true. */
static void visit_entered(struct search *search, bool (*visit)(struct search *, const struct report_frame *, void *),
			  void *data)
{
	unsigned depth = MAX_ENTRY_DEPTH;

	for (size_t i = search->task->native.count; i-- > 0;) {
		const struct report_frame *frame = &search->task->native.at[i];
		if (!script_is_host(frame) || !script_is_inside(&search->lua->reader, frame))
			continue;
		if (is_entry(frame->site->symbol)) {
			search->entry = frame;
			depth = 0;
		}
		if (depth < MAX_ENTRY_DEPTH && visit(search, frame, data))
			return;
		depth += depth < MAX_ENTRY_DEPTH;
	}
}

static bool search_frame(struct search *search, const struct report_frame *frame, void *data)
{
	(void)data;
	return script_search_frame(&search->lua->reader, search->task, frame, note_state, search);
}

struct loop_search {
	struct map natives;
	const struct report_frame *left; /* the entry that has led to a C function */
	struct script_function loop;
};

/* luaV_execute() is the first large function behind an entry, unless a C function comes before it. */
static bool is_loop(struct search *search, const struct report_frame *frame, void *data)
{
	struct loop_search *found = data;
	struct script_function function = script_function_at(&search->lua->reader, frame->site->pc);

	if (map_get(&found->natives, function.start))
		found->left = search->entry;
	if (script_symbol_begins(frame, "luaV_execute") ||
	    (found->left != search->entry && function.size >= MIN_LOOP_SIZE))
		found->loop = function;
	return found->loop.size;
}

static void add_frames(void *instance, struct task *task, struct frame_sink *out)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->lua.reader;
	struct search search = {.lua = &self->lua, .task = task};
	struct loop_search found = {0};

	if (!is_open(self))
		return;
	visit_entered(&search, search_frame, NULL);
	vec_sort_by_key(reader->process->arena, &search.states);
	vec_each (running, &search.states)
		lua_note_natives(&self->lua, running->state, &found.natives);
	visit_entered(&search, is_loop, &found);
	if ((search.entry && !search.seen.count) || (found.loop.size && !search.states.count))
		script_misfit(reader);

	const struct report_frame *frame = script_next_host(task, NULL);
	vec_each (running, &search.states) {
		bool is_last = running == vec_last(&search.states);
		/* A coroutine that is resumed keeps calls whose native frames went when it yielded. */
		struct script_stack stack = {.split = !is_last};
		for (; frame && (is_last || frame <= running->entry); frame = script_next_host(task, frame))
			if (frame->site->pc - found.loop.start < found.loop.size)
				vec_push(reader->process->arena, &stack.loops, frame);
		struct script_moment moment = script_stack_moment(&stack, task);
		lua_read_stack(&self->lua, running->state,
			       running == search.states.at ? moment : (struct script_moment){0}, &stack);
		script_stack_place(reader, &stack, task, running->entry, out);
	}
}

const struct runtime runtime_lua = {
	.name = "lua",
	.everywhere = true,
	.attach = attach,
	.role_of = role_of,
	.add_frames = add_frames,
};
