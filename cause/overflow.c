#include "cause/overflow.h"

#include "cause/recursion.h"
#include "process/signals.h"

#include <inttypes.h>

enum {
	NEAR_SP = 4 << 10,         /* how far below sp a push, a red zone or a signal frame may go */
	STACK_REACH = 128 << 10,   /* and a stack probe */
	MAX_FRAME_SIZE = 64 << 20, /* of one that is made by a single store-with-update */
	MAX_STACK_GAP = 1 << 20,
	FRAMES_TO_FIND_STACK = 4,
	MAX_LISTED_FUNCTIONS = 4,
};

static bool is_writable(const struct mapping *mapping)
{
	return mapping && mapping->flags & PF_W;
}

static bool is_stack(const struct mapping *mapping)
{
	return is_writable(mapping) && !mapping->path;
}

/* The sp of the nearest caller that has one on a stack, or 0. */
static uint64_t sp_of_caller(const struct fault *fault)
{
	const struct incident *incident = fault->incident;
	const struct report_frame *frame;
	uint32_t walked = task_frame(incident->task, incident->frame)->walked;

	for (size_t i = incident->frame;
	     (frame = task_frame(incident->task, i)) && frame->walked <= walked + FRAMES_TO_FIND_STACK; i++)
		if (frame->walked > walked && is_stack(mapping_at(fault->process, frame->sp)))
			return frame->sp;
	return 0;
}

/* The stack that the faulting frame has, or had until its sp left it. One large frame can leap over the guard into
 * another mapping, so its callers are the better witnesses. */
static const struct mapping *find_stack(const struct fault *fault, uint64_t sp)
{
	uint64_t outer = sp_of_caller(fault);
	const struct mapping *mapping = mapping_stack(fault->process, outer ?: sp).mapping;

	return outer || (is_stack(mapping) && mapping->start < sp + MAX_STACK_GAP) ? mapping : NULL;
}

/* Whether an access below the stack can have been meant for it. */
static bool is_in_reach(const struct process *process, const struct mapping *stack, uint64_t sp, uint64_t address)
{
	const struct mapping *above = mapping_stack(process, address).mapping;

	/* Code may also run on a stack of its own making, far from that of its callers. */
	if (address + NEAR_SP >= sp)
		return !is_writable(mapping_at(process, sp)) || address < sp + NEAR_SP ||
		       stack->start - sp < MAX_FRAME_SIZE;

	return above == stack &&
	       (address + STACK_REACH >= sp || (process->machine->has_link_register && !mapping_at(process, address) &&
						stack->start - address < MAX_FRAME_SIZE));
}

/* A guard region has no mapping of its own: the kernel finds no page in a writable one. It is the stack's if it lies
 * where the faulting function's frame does, and not in a buffer of some caller's. */
static bool hit_guard_region(const struct fault *fault, const struct mapping *stack, uint64_t sp, uint64_t address)
{
	uint64_t reach = fault->process->machine->has_link_register ? STACK_REACH : NEAR_SP;

	return signals_has_code(&fault->incident->signal, SIGNAL_SEGV, CODE_SEGV_MAPERR) && address < stack->end &&
	       address + reach >= sp && address < max_u64(sp_of_caller(fault), sp + NEAR_SP);
}

static const char *describe_recursion(const struct fault *fault)
{
	struct arena *arena = fault->inquiry->arena;
	const struct task *task = fault->incident->task;
	struct recursion recursion = recursion_to_show(fault->inquiry, task);
	const char *text = arena_printf(arena, "%s%zu frames deep", task->report.complete ? "" : "at least ",
					task->native.count - fault->incident->frame);

	for (size_t i = 0; i < recursion.names.count && i < MAX_LISTED_FUNCTIONS; i++)
		text = arena_printf(arena, "%s%s%s", text, i ? ", " : ", recursing through ", recursion.names.at[i]);
	if (recursion.names.count > MAX_LISTED_FUNCTIONS)
		text = arena_printf(arena, "%s and %zu more", text, recursion.names.count - MAX_LISTED_FUNCTIONS);
	return text;
}

static const char *describe_place(const struct fault *fault, const struct mapping *stack, uint64_t address)
{
	const struct mapping *guard = mapping_at(fault->process, address);

	if (address >= stack->start)
		return "in the guard of the stack";
	if (fault->process->memory.is_partial)
		return "below the stack";
	return arena_printf(fault->inquiry->arena, "%s the stack of %" PRIu64 " KiB",
			    guard && guard->end == stack->start ? "in the guard of" : "below",
			    (stack->end - stack->start) >> 10);
}

/* That the last bytes went to a call of the C library, or to inlined code of a standard library, is chance. */
static const struct report_frame *frame_to_blame(const struct incident *incident)
{
	const struct report_frame *frame = task_frame(incident->task, incident->machinery.end);

	while (frame && frame->site->inlined && frame->site->roles & ROLE_LIBRARY)
		frame++;
	return frame;
}

bool overflow_judge(const struct fault *fault, uint64_t address, struct finding *finding)
{
	const struct incident *incident = fault->incident;
	uint64_t sp = incident->registers ? incident->registers->value[fault->process->machine->sp] : 0;
	const struct mapping *stack = incident->registers ? find_stack(fault, sp) : NULL;

	if (!stack || !(address < stack->start ? is_in_reach(fault->process, stack, sp, address)
					       : hit_guard_region(fault, stack, sp, address)))
		return false;
	*finding = fault_conclude(fault, "stack-overflow", NULL, "stack overflow");
	if (!incident->machinery.broken)
		finding->blamed = frame_to_blame(incident) ?: finding->blamed;
	finding->details = arena_printf(fault->inquiry->arena, "%s; 0x%" PRIx64 " is %s", describe_recursion(fault),
					address, describe_place(fault, stack, address));
	return true;
}
