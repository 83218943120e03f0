/* LuaJIT 2.1. Its runs stand before the frames that hold its entries, and its traces are unwound through those. */
#include "runtime/luajit/fields.h"
#include "runtime/luajit/machines.h"
#include "runtime/luajit/stack.h"

struct instance {
	struct luajit luajit;
	const struct luajit_machine *machine;
	bool tried;
	VEC(struct luajit_compiler) compilers; /* of the innermost state of each thread */
	struct map rows;                       /* by the size of the frame */
};

struct search {
	struct luajit *luajit;
	uint64_t state, entry;
};

static void *attach(const struct runtime_host *host)
{
	struct instance instance = {
		.luajit.reader = {.process = host->process,
				  .module = host->module,
				  .title = "LuaJIT",
				  .language = "lua",
				  .version = "2.x"},
		.machine = luajit_machine(host->process),
	};

	return arena_copy(host->process->arena, &instance, sizeof instance);
}

static bool is_entry(void *data, uint64_t word, uint64_t slot)
{
	struct search *search = data;

	search->state = word;
	search->entry = luajit_entry_at(search->luajit, word, slot);
	return search->entry;
}

/* The innermost entry at or above sp. */
static struct search entry_above(struct instance *self, uint64_t sp)
{
	struct search search = {.luajit = &self->luajit};

	script_search_stack(&self->luajit.reader, sp, mapping_stack(self->luajit.reader.process, sp).end, is_entry,
			    &search);
	return search;
}

static const struct luajit_compiler *compiler_of(struct instance *self, uint64_t state)
{
	struct script_reader *reader = &self->luajit.reader;
	uint64_t global = script_get(reader, state, STATE_GLOBAL);

	vec_each (compiler, &self->compilers)
		if (compiler->global == global)
			return compiler;
	vec_push(reader->process->arena, &self->compilers, luajit_compiler_of(reader, global));
	return vec_last(&self->compilers);
}

static bool is_open(struct instance *self)
{
	struct script_reader *reader = &self->luajit.reader;
	struct process *process = reader->process;

	if (self->tried)
		return reader->fields;
	self->tried = true;
	if (!self->machine)
		script_refuse(reader, "is not read on this architecture");
	if (!self->machine || !luajit_choose_layout(&self->luajit))
		return false;
	vec_each (thread, &process->threads) {
		struct registers registers;
		uint64_t sp;
		if (!thread_registers(process, thread, false, &registers) ||
		    !registers_get(&registers, process->machine->sp, &sp))
			continue;
		struct search found = entry_above(self, sp);
		if (found.entry)
			compiler_of(self, found.state);
	}
	return true;
}

/* The number of the trace that runs, or a negative one for what else does. */
static int32_t activity_of(struct script_reader *reader, const struct luajit_compiler *compiler)
{
	return (int32_t)script_get(reader, compiler->global, GLOBAL_ACTIVITY);
}

/* The interpreter's one row of rules is wrong in the parts of it that a trace calls or leaves through. */
static bool serves_trace(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t address)
{
	struct script_function interpreter = script_function_at(reader, compiler->interpreter);

	return address - interpreter.start < interpreter.size &&
	       (luajit_trace_base(reader, compiler->global) ||
		(uint32_t)activity_of(reader, compiler) == script_number(reader, ACTIVITY_LEAVING));
}

static void code_at(void *instance, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->luajit.reader;
	const struct module *module = module_at(reader->process, address);

	(void)interrupted;
	if ((module && module != reader->module) || !is_open(self))
		return;
	code->needs_registers = true;
	vec_each (compiler, &self->compilers)
		if (methods_have(methods, METHOD_FRAME_SIZES) &&
		    (module ? serves_trace(reader, compiler, address)
			    : luajit_has_trace_in(reader, compiler, mapping_at(reader->process, address)))) {
			code->has_tables = true;
			code->method = METHOD_FRAME_SIZES;
			code->row_key = self;
			code->damage = "no entry of LuaJIT lies above its trace";
		}
}

/* Helpers such as the one for % are in the interpreter's code, and have nothing but their return address on the stack.
 */
static bool is_helper_of_trace(struct instance *self, const struct registers *registers, uint64_t sp)
{
	struct script_reader *reader = &self->luajit.reader;

	if (registers->interrupted && module_at(reader->process, registers->pc))
		vec_each (compiler, &self->compilers)
			if (luajit_trace_at(reader, compiler, script_word(reader, sp)))
				return true;
	return false;
}

static const struct row *row_for(void *instance, const void *row_key, const struct registers *registers)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->luajit.reader;
	const struct machine *machine = reader->process->machine;
	uint64_t sp = 0, entry = registers_get(registers, machine->sp, &sp) ? entry_above(self, sp).entry : 0;

	(void)row_key;
	if (entry < sp || !entry)
		return NULL;
	bool is_helper = is_helper_of_trace(self, registers, sp);
	uint64_t size = is_helper ? SCRIPT_WORD : entry - sp + script_number(reader, ENTRY_SIZE);
	const struct row *row = map_get(&self->rows, size);
	if (row)
		return row;
	struct row_draft draft = {.row.cfa = {RULE_REGISTER, .base = machine->sp, .offset = (int64_t)size},
				  .row.return_column = machine->return_column};
	int64_t offset = -SCRIPT_WORD;
	draft.columns[machine->return_column] = (struct rule){RULE_AT_CFA, .offset = offset};
	for (size_t i = 0; !is_helper && i < COUNT_OF(self->machine->saved); i++)
		draft.columns[self->machine->saved[i]] = (struct rule){RULE_AT_CFA, .offset = offset -= SCRIPT_WORD};
	for (size_t i = 0; !is_helper && i < COUNT_OF(self->machine->lost); i++)
		draft.columns[self->machine->lost[i]].kind = RULE_UNDEFINED;
	row = row_finish(reader->process->arena, &draft);
	map_put(reader->process->arena, &self->rows, size, (void *)row);
	return row;
}

/* The interpreter's own, which a helper in its code leaves as they are. */
static const struct registers *registers_of(struct script_reader *reader, const struct luajit_compiler *compiler,
					    const struct task *task, const struct report_frame *host)
{
	struct script_function interpreter = script_function_at(reader, compiler->interpreter);
	const struct registers *stopped = script_moment_of(task, host).registers;

	return stopped && stopped->pc - interpreter.start < interpreter.size ? stopped : task_registers(task, host);
}

static struct luajit_position position_of(struct instance *self, const struct task *task,
					  const struct report_frame *host, uint64_t state)
{
	struct script_reader *reader = &self->luajit.reader;
	const struct luajit_compiler *compiler = compiler_of(self, state);
	const struct registers *registers = registers_of(reader, compiler, task, host);
	uint64_t base = luajit_trace_base(reader, compiler->global);
	uint64_t address = frame_lookup_address(&task->stack.frames.at[host->walked]);
	struct luajit_position position = {0};

	if (luajit_current_state(reader, compiler->global) != state)
		return position;
	/* In the stubs through which a trace is left, only the state tells which it is. */
	uint64_t trace = luajit_trace_at(reader, compiler, address)
				 ?: luajit_trace(reader, compiler, (uint32_t)activity_of(reader, compiler));
	if (base && trace) {
		position.snapshot = luajit_snapshot(reader, trace, address, base);
		warnings_add(reader->process->warnings,
			     "thread %d runs LuaJIT's trace %u, so its innermost Lua frames are those of the nearest "
			     "snapshot",
			     task->thread->tid, (unsigned)script_get(reader, trace, TRACE_NUMBER));
	} else if (registers) {
		registers_get(registers, self->machine->base, &position.bases[0]);
		if (!registers->interrupted)
			registers_get(registers, self->machine->kept_base, &position.bases[1]);
		registers_get(registers, self->machine->pc, &position.pc);
	}
	return position;
}

static void add_state(struct instance *self, const struct task *task, const struct report_frame *first, uint64_t state,
		      struct frame_sink *out)
{
	struct script_reader *reader = &self->luajit.reader;
	const struct report_frame *host = first;
	struct script_stack stack = {0};

	for (uint64_t entry = 0; (entry = luajit_next_entry(&self->luajit, state, entry)) &&
				 (host = script_host_holding(reader, task, host, entry));)
		vec_push(reader->process->arena, &stack.loops, host);
	if (!stack.loops.count)
		return;
	struct luajit_position position = position_of(self, task, stack.loops.at[0], state);
	luajit_read_stack(&self->luajit, state, &position, &stack);
	script_stack_place(reader, &stack, task, *vec_last(&stack.loops), out);
}

static void add_frames(void *instance, struct task *task, struct frame_sink *out)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->luajit.reader;
	struct search search = {.luajit = &self->luajit};
	struct map seen = {0};
	bool entered = false;

	script_each_host (frame, task) {
		if (!script_may_hold_state(reader, task, frame) || !is_open(self))
			continue;
		entered |= script_symbol_begins(frame, "lua_pcall") || script_symbol_begins(frame, "lua_cpcall");
		if (!script_search_frame(reader, task, frame, is_entry, &search) || map_get(&seen, search.state))
			continue;
		map_put(reader->process->arena, &seen, search.state, self);
		add_state(self, task, frame, search.state, out);
	}
	if (entered && !seen.count)
		script_misfit(reader);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	return script_module_role(&((struct instance *)self)->luajit.reader, site);
}

const struct runtime runtime_luajit = {
	.name = "luajit",
	.anchors = (const char *const[]){"luaJIT_setmode", NULL},
	.attach = attach,
	.code_at = code_at,
	.row_for = row_for,
	.role_of = role_of,
	.add_frames = add_frames,
};
