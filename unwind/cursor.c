#include "unwind/cursor.h"

void cursor_start(struct walker *walker, struct cursor *cursor, enum method method)
{
	cursor->recipe = recipe_for(walker, &cursor->registers);
	cursor->method = method;
	cursor->floor = cursor->registers.value[walker->arch->machine.sp];
	cursor->after_gap = false;
	cursor->doubtful = (struct register_set){0};
}

/* This is done for every frame, and few registers are known beyond the first. */
static void copy_known(struct registers *to, const struct registers *from)
{
	to->pc = from->pc;
	to->interrupted = from->interrupted;
	to->alternate_mode = from->alternate_mode;
	for (unsigned word = 0; word < COUNT_OF(from->known.bits); word++) {
		to->known.bits[word] = from->known.bits[word];
		for (uint64_t left = from->known.bits[word]; left; left &= left - 1) {
			unsigned number = word * 64 + (unsigned)__builtin_ctzll(left);
			to->value[number] = from->value[number];
		}
	}
}

/* Clears the doubt of the registers that the row restores. */
static void clear_doubts(const struct machine *machine, const struct row *row, struct register_set *doubtful)
{
	for (unsigned i = 0; i < row->count; i++) {
		const struct rule *rule = &row->rules[i];
		if (rule->kind != RULE_SAME && rule->kind != RULE_REGISTER)
			doubtful->bits[rule->column / 64] &= ~REGISTER_BIT(rule->column);
	}
	doubtful->bits[machine->sp / 64] &= ~REGISTER_BIT(machine->sp);
}

struct step cursor_follow(struct walker *walker, const struct cursor *callee, const struct row *row, enum method method,
			  struct cursor *caller)
{
	const struct machine *machine = &walker->arch->machine;

	copy_known(&caller->registers, &callee->registers);
	struct step step = row_apply(walker->process, row, &caller->registers);
	if (step.result != STEP_DONE)
		return step;
	caller->recipe = recipe_for(walker, &caller->registers);
	/* Go's runtime makes a fault look like a call, without a signal frame. */
	caller->method = row->signal_frame && method != METHOD_FRAME_SIZES ? METHOD_SIGNAL : method;
	caller->after_gap = false;
	caller->doubtful =
		method == METHOD_FRAME_POINTER || method == METHOD_FRAME_SIZES ? machine->preserved : callee->doubtful;
	if (caller->doubtful.bits[0] || caller->doubtful.bits[1])
		clear_doubts(machine, row, &caller->doubtful);
	if (!registers_get(&caller->registers, machine->sp, &caller->floor)) {
		caller->floor = step.cfa;
		step.cfa = 0;
	}
	return step;
}
