#include "runtime/go/rows.h"

#include "base/text.h"
#include "runtime/go/machines.h"
#include "runtime/go/threads.h"

enum {
	SPARE_COLUMN = REGISTER_COUNT - 1, /* for a return address that must leave the link register alone */
	CGO_SAVE_AREA = 192,               /* what asmcgocall puts on the system stack at most */
	MAX_NESTED_CALLBACKS = 4096,
	NEW_STACK_DEPTH = 64, /* what clone puts on a new thread's stack at most */
};

static const struct {
	const char *name;
	enum go_role role;
} roles[] = {
	{"runtime.sigpanic", INJECTED},    {"runtime.asyncPreempt", INJECTED}, {"runtime.sigtramp", SIGNAL_HANDLER},
	{"sigtramp", SIGNAL_HANDLER},      {"crosscall2", CALLED_FROM_C},      {"runtime.nanotime1", CALLS_VDSO},
	{"runtime.walltime", CALLS_VDSO},  {"time.now", CALLS_VDSO},           {"runtime.systemstack", SYSTEMSTACK},
	{"runtime.morestack", MORESTACK},  {"runtime.mcall", MCALL},           {"runtime.asmcgocall", CALLS_C},
	{"runtime.cgocallback", CALLBACK}, {"runtime.clone", CLONE},
};

/* A row in the making. Its CFA is the caller's sp on every architecture. */
struct plan {
	struct process *process;
	const struct machine *machine;
	const struct go_convention *convention;
	struct row_draft draft;
};

static enum go_role role_of(const struct go_function *function)
{
	enum go_role role = ORDINARY;

	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (strcmp(function->name, roles[i].name) == 0)
			role = roles[i].role;
	/* A wrapper between Go's two calling conventions has the name of what it wraps. */
	return role >= CALLS_VDSO && !(function->flags & GO_WRITES_SP) ? ORDINARY : role;
}

static bool plan_begin(struct plan *plan, struct process *process)
{
	*plan = (struct plan){.process = process, .machine = process->machine};
	plan->convention = go_convention(process->header.machine);
	if (!plan->machine || !plan->convention)
		return false;
	/* Go's functions preserve no register but g. */
	for (unsigned column = 0; column < REGISTER_COUNT; column++)
		if (register_set_has(&plan->machine->preserved, column) && column != plan->machine->return_column)
			plan->draft.columns[column].kind = RULE_UNDEFINED;
	if (plan->convention->g != NO_REGISTER)
		plan->draft.columns[plan->convention->g].kind = RULE_SAME;
	plan->draft.columns[plan->machine->sp].kind = RULE_CFA;
	plan->draft.row.return_column = plan->machine->return_column;
	return true;
}

static struct rule at_cfa(int64_t offset)
{
	return (struct rule){.kind = RULE_AT_CFA, .offset = offset};
}

/* A frame of `size` bytes that begins at `base` plus `offset`. */
static void plan_frame(struct plan *plan, uint8_t base, uint64_t offset, uint32_t size, bool interrupted)
{
	const struct machine *machine = plan->machine;
	struct rule *columns = plan->draft.columns;
	int64_t pushed = machine->has_link_register ? 0 : machine->encoding.word;
	uint8_t frame_pointer = plan->convention->frame_pointer;

	plan->draft.row.cfa = (struct rule){
		.kind = RULE_REGISTER, .base = base, .offset = (int64_t)(offset + size + (uint64_t)pushed)};
	if (pushed || size)
		columns[machine->return_column] = at_cfa(pushed ? -pushed : -(int64_t)size);
	if (frame_pointer != NO_REGISTER && !size)
		columns[frame_pointer].kind = RULE_SAME;
	else if (frame_pointer != NO_REGISTER && !interrupted)
		columns[frame_pointer] = at_cfa(-2 * pushed);
}

/* The handler has put the interrupted pc into the link register, and that register's value onto the stack. */
static void plan_injection(struct plan *plan)
{
	struct rule *columns = plan->draft.columns;
	uint8_t link = plan->machine->return_column;

	plan->draft.row.signal_frame = true;
	if (!plan->machine->has_link_register)
		return;
	columns[SPARE_COLUMN] = columns[link].kind ? columns[link] : (struct rule){.kind = RULE_REGISTER, .base = link};
	plan->draft.row.return_column = SPARE_COLUMN;
	columns[link] = at_cfa(0);
	columns[plan->machine->sp].offset = plan->convention->link_area;
}

static const struct row *outermost(struct plan *plan)
{
	plan->draft.columns[plan->machine->return_column].kind = RULE_UNDEFINED;
	return row_finish(plan->process->arena, &plan->draft);
}

static void plan_handmade(struct plan *plan, const struct go_handmade *frame)
{
	plan->draft.row.cfa.offset += frame->uncounted;
	plan->draft.columns[plan->machine->return_column] = at_cfa(frame->return_at);
	if (frame->frame_pointer != NO_REGISTER)
		plan->draft.columns[frame->frame_pointer] = at_cfa(frame->return_at - plan->machine->encoding.word);
}

const struct row *go_row(const struct go_function *function, uint64_t address, bool interrupted)
{
	enum go_role role = role_of(function);
	struct plan plan;
	uint32_t size;

	if (!plan_begin(&plan, function->table->process))
		return NULL;
	if (function->flags & GO_TOP_FRAME && role != SIGNAL_HANDLER)
		return outermost(&plan);
	const struct go_handmade *handmade = go_handmade_frame(plan.convention->elf_machine, role);
	bool in_vdso = role == CALLS_VDSO && !interrupted;
	if (handmade ? interrupted : role == CALLED_FROM_C || (function->flags & GO_WRITES_SP && !in_vdso))
		return NULL;
	if (!go_frame_size(function, address, &size))
		return NULL;
	plan_frame(&plan, in_vdso ? plan.convention->vdso_sp : plan.machine->sp, 0, size, interrupted);
	if (handmade)
		plan_handmade(&plan, handmade);
	if (role == INJECTED)
		plan_injection(&plan);
	return row_finish(plan.process->arena, &plan.draft);
}

bool go_switches_stacks(const struct go_function *function)
{
	return role_of(function) >= SYSTEMSTACK;
}

/* The caller is the function whose prologue asked for a larger stack, so its return address is not saved yet. */
static const struct row *after_morestack(struct plan *plan, const struct go_table *table,
					 const struct go_context *context, uint64_t sp)
{
	const struct machine *machine = plan->machine;
	struct rule *columns = plan->draft.columns;
	struct go_function caller;
	uint32_t size;

	if (!go_table_find(table, context->pc - 1, &caller) || !go_frame_size(&caller, context->pc - 1, &size) || size)
		return NULL;
	plan->draft.row.cfa =
		(struct rule){.kind = RULE_REGISTER, .base = machine->sp, .offset = (int64_t)(context->sp - sp)};
	plan->draft.row.return_column = SPARE_COLUMN;
	columns[SPARE_COLUMN] = (struct rule){.kind = RULE_CFA, .offset = (int64_t)(context->pc - context->sp)};
	if (machine->has_link_register)
		columns[machine->return_column] =
			(struct rule){.kind = RULE_CFA, .offset = (int64_t)(context->link - context->sp)};
	return row_finish(plan->process->arena, &plan->draft);
}

static bool may_nest(const struct plan *plan, unsigned depth)
{
	if (depth == MAX_NESTED_CALLBACKS)
		warnings_add(plan->process->warnings, "calls from C back into Go past the limit of %d are not followed",
			     MAX_NESTED_CALLBACKS);
	return depth < MAX_NESTED_CALLBACKS;
}

/* cgocallback has a frame on each stack. Those on the system stack form a list, innermost first, and the right one is
 * that whose C code was called from the goroutine's frame at `called_from`. */
static uint64_t callback_sp(const struct plan *plan, uint64_t innermost, uint64_t called_from)
{
	uint64_t sp = innermost, outer;

	for (unsigned i = 0; may_nest(plan, i); i++, sp = outer) {
		if (!memory_word(plan->process, sp + plan->convention->link_area, &outer))
			return 0;
		/* On a thread that C made, the outermost has no such frame. */
		if (outer <= sp ||
		    go_thread_saved_sp(plan->process, outer - CGO_SAVE_AREA, CGO_SAVE_AREA) == called_from)
			return sp;
	}
	return 0;
}

/* asmcgocall's frame lies right below an entry of that list, unless it was called on the system stack. */
static uint64_t cgo_call_sp(const struct plan *plan, uint64_t innermost, uint64_t sp)
{
	uint64_t top = innermost;

	for (unsigned i = 0; top < sp && may_nest(plan, i); i++)
		if (!memory_word(plan->process, top + plan->convention->link_area, &top))
			return 0;
	return top - sp <= CGO_SAVE_AREA ? go_thread_saved_sp(plan->process, sp, top - sp) : 0;
}

/* Where the frame that holds the return address begins, or 0. */
static uint64_t home_sp(const struct plan *plan, enum go_role role, const struct go_thread *thread, uint64_t sp,
			uint32_t size)
{
	uint64_t pushed = plan->machine->has_link_register ? 0 : plan->machine->encoding.word;

	if (role == CALLBACK)
		return thread->on_system_stack ? sp : callback_sp(plan, thread->system_sp, sp + size + pushed);
	if (!thread->on_system_stack)
		return sp;
	if (role == CALLS_C)
		return cgo_call_sp(plan, thread->system_sp, sp);
	return thread->has_goroutine && sp == thread->system_sp ? thread->context.sp : 0;
}

/* Both threads come out of the system call here. The new one has its maker's registers and an empty stack. */
static bool is_new_thread(const struct plan *plan, const struct go_table *table, uint64_t g, uint64_t sp, uint32_t size)
{
	struct go_function caller;
	uint64_t return_address;

	if (plan->convention->g != NO_REGISTER)
		return go_stack_depth(plan->process, g, sp) <= NEW_STACK_DEPTH;
	return !memory_word(plan->process, sp + size, &return_address) ||
	       !go_table_find(table, return_address - 1, &caller) ||
	       !text_begins_with(caller.name, "runtime.newosproc");
}

const struct row *go_switch_row(const struct go_function *function, const struct registers *registers)
{
	enum go_role role = role_of(function);
	struct go_thread thread;
	struct plan plan;
	uint64_t sp, g = 0;
	uint32_t size;

	if (!plan_begin(&plan, function->table->process) || !registers_get(registers, plan.machine->sp, &sp))
		return NULL;
	/* The goroutine that called it is parked, or runs elsewhere by now. */
	if (role == MCALL && !registers->interrupted)
		return outermost(&plan);
	registers_get(registers, plan.convention->g, &g);
	if (!go_frame_size(function, registers_lookup_address(registers), &size))
		return NULL;
	if (role == CLONE && (!registers->interrupted || is_new_thread(&plan, function->table, g, sp, size)))
		return outermost(&plan);
	/* A parked goroutine's stack goes on with the Go code that called C, as in the runtime's own tracebacks. */
	if (role == CLONE || (role == CALLBACK && go_is_parked(plan.process, g, sp))) {
		plan_frame(&plan, plan.machine->sp, 0, size, registers->interrupted);
		/* What the runtime planted there may be a function's very start. */
		plan.draft.row.signal_frame = role == CALLBACK;
		return row_finish(plan.process->arena, &plan.draft);
	}
	if (!go_thread_find(plan.process, sp, g, &thread))
		return NULL;
	if (role == MORESTACK && thread.on_system_stack)
		return thread.has_goroutine ? after_morestack(&plan, function->table, &thread.context, sp)
					    : outermost(&plan);
	uint64_t home = role == MCALL && thread.on_system_stack ? 0 : home_sp(&plan, role, &thread, sp, size);
	if (!home)
		return NULL;
	plan_frame(&plan, plan.machine->sp, home - sp, size, registers->interrupted);
	return row_finish(plan.process->arena, &plan.draft);
}
