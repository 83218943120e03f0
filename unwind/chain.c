#include "unwind/chain.h"

#include "unwind/bad_call.h"
#include "unwind/outermost.h"
#include "unwind/signal.h"

#include <inttypes.h>

void cursor_start(struct walker *walker, struct cursor *cursor)
{
	cursor->recipe = recipe_for(walker, &cursor->registers);
	cursor->method = METHOD_REGISTERS;
	cursor->floor = cursor->registers.value[walker->arch->machine.sp];
}

static bool stays_in_stack(const struct core *core, uint64_t floor, uint64_t sp)
{
	const struct mapping *stack = memory_mapping_from(core, floor);

	return stack && sp >= floor && sp <= stack->end;
}

static struct step try_row(struct walker *walker, struct cursor *cursor, const struct row *row, enum method method)
{
	struct core *core = walker->core;
	struct registers caller = cursor->registers;

	if (!row || !methods_have(walker->options.methods, method))
		return (struct step){.result = STEP_NOT_APPLICABLE};
	struct step step = row_apply(core, row, &caller);
	if (step.result != STEP_DONE)
		return step;
	const struct recipe *recipe = recipe_for(walker, &caller);
	uint64_t sp = step.cfa;
	registers_get(&caller, core->machine->sp, &sp);
	if (!recipe->is_code && !caller.interrupted)
		return step_failed(
			arena_printf(core->arena, "the return address 0x%" PRIx64 " is not in code", caller.pc));
	if (method_is_guess(method) && !stays_in_stack(core, cursor->floor, sp))
		return step_failed("the next frame would lie outside the stack");
	*cursor =
		(struct cursor){caller, recipe, row->signal_frame && method != METHOD_GO ? METHOD_SIGNAL : method, sp};
	return step;
}

struct step chain_step(struct walker *walker, struct cursor *cursor)
{
	struct core *core = walker->core;
	const struct recipe *recipe = cursor->recipe;

	if (recipe->trampoline) {
		struct step step = signal_step(core, recipe->trampoline, &cursor->registers);
		if (step.result == STEP_DONE) {
			cursor_start(walker, cursor);
			cursor->method = METHOD_SIGNAL;
		}
		return step;
	}
	if (!recipe->is_code) {
		struct step step = try_row(walker, cursor, bad_call_row(core), METHOD_BAD_CALL);
		return step.result == STEP_DONE ? step : step_failed("the pc is not in code");
	}
	struct step step =
		try_row(walker, cursor, tables_row(walker, &recipe->tables, &cursor->registers), recipe->tables.method);
	if (step.result == STEP_DONE || step.result == STEP_OUTERMOST)
		return step;
	if (outermost_frame(core, &cursor->registers))
		return (struct step){.result = STEP_OUTERMOST};
	if (step.result == STEP_FAILED)
		return step;
	if (walker->arch->frame_pointer && recipe->is_code) {
		step = try_row(walker, cursor, walker->arch->frame_pointer(core, &cursor->registers),
			       METHOD_FRAME_POINTER);
		if (step.result == STEP_DONE)
			return step;
	}
	return step_failed(recipe->tables.damage ? recipe->tables.damage : "no unwind table covers this frame");
}
