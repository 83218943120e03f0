#include "unwind/chain.h"

#include "unwind/bad_call.h"
#include "unwind/code.h"
#include "unwind/frame_pointer.h"
#include "unwind/link.h"
#include "unwind/outermost.h"
#include "unwind/signal.h"

#include <inttypes.h>

enum {
	/* Of those that a step by the frame pointer passes over. */
	MAX_SKIPPED_FRAMES = 16,
	MAX_SKIPPED_SIZE = 64 << 10,
};

static const struct step not_applicable = {.result = STEP_NOT_APPLICABLE};

/* A stack scan tries many ways that fail, and needs no reasons. */
static struct step bad_return_address(struct walker *walker, const struct cursor *caller, const char *fault)
{
	return step_failed(walker->scanning
				   ? fault
				   : arena_printf(walker->process->arena, "the return address 0x%" PRIx64 " %s",
						  caller->registers.pc, fault));
}

static bool is_allowed(const struct walker *walker, enum method method)
{
	return methods_have(walker->options.methods, method);
}

static struct step by_signal_frame(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	caller->registers = callee->registers;
	struct step step = signal_step(walker->process, callee->recipe->trampoline, &caller->registers);
	if (step.result == STEP_DONE)
		cursor_start(walker, caller, METHOD_SIGNAL);
	return step;
}

static struct step follow_tables(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	const struct table_row *tables = &callee->recipe->tables;
	const struct row *row = tables_row(tables, &callee->registers);

	if (!row)
		return tables->damage ? step_failed(tables->damage) : not_applicable;
	return cursor_follow(walker, callee, row, tables->method, caller);
}

static bool is_plausible(const struct cursor *caller)
{
	return caller->registers.interrupted || caller->recipe->behind_call || caller->recipe->trampoline ||
	       caller->method == METHOD_FRAME_SIZES;
}

/* Code that starts a coroutine plants a return address that no call made. So does an overflow that changes one byte,
 * but from there the walk does not go on. */
static bool leads_on(struct walker *walker, const struct cursor *frame)
{
	struct cursor next;
	struct step step = follow_tables(walker, frame, &next);

	return step.result == STEP_OUTERMOST || (step.result == STEP_DONE && is_plausible(&next)) ||
	       outermost_frame(walker, &frame->registers);
}

static struct step by_tables(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	struct step step = follow_tables(walker, callee, caller);

	if (step.result != STEP_DONE)
		return step;
	if (walker->wary && caller->recipe->behind_call && caller->method != METHOD_FRAME_SIZES &&
	    link_direct(walker, callee, caller) == LINK_REFUTED)
		return bad_return_address(walker, caller, "is not behind a call that leads here");
	if (is_plausible(caller))
		return step;
	if (!caller->recipe->is_code)
		return bad_return_address(walker, caller, "is not in code");
	return leads_on(walker, caller) ? step : bad_return_address(walker, caller, "is not behind a call");
}

/* A step that no table backs must stay within the stack, and the call that it finds must fit the frame. */
static struct step by_guess(struct walker *walker, const struct cursor *callee, const struct row *row,
			    enum method method, enum link needed, struct cursor *caller)
{
	struct step step = row ? cursor_follow(walker, callee, row, method, caller) : not_applicable;

	if (step.result != STEP_DONE)
		return step;
	if (!caller->recipe->is_code)
		return bad_return_address(walker, caller, "is not in code");
	struct stack_extent stack = mapping_stack(walker->process, callee->floor);
	if (!stack.mapping || caller->floor < callee->floor || caller->floor > stack.end)
		return step_failed("the next frame would lie outside the stack");
	/* When V8 deoptimizes, it builds frames that no call made. */
	bool within_runtime = method == METHOD_FRAME_POINTER && callee->recipe->tables.frame_pointer_first &&
			      caller->recipe->tables.frame_pointer_first;
	if (!within_runtime && link_direct(walker, callee, caller) < needed &&
	    (caller->recipe->behind_call || !outermost_by_code(walker->process, &caller->registers)))
		return bad_return_address(walker, caller, "is not behind a call that leads here");
	return step;
}

static struct step by_bad_call(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	struct process *process = walker->process;
	bool returned = bad_call_was_return(process, &callee->registers);
	struct call_site call;

	if (is_allowed(walker, METHOD_BAD_CALL)) {
		struct step step =
			by_guess(walker, callee, bad_call_row(process), METHOD_BAD_CALL, LINK_POSSIBLE, caller);
		/* A return leaves the caller's own data on top of the stack, where a stale return address may lie. Only
		 * a call through a pointer, or of a thunk that jumps through one, outweighs the trace of a return. */
		if (step.result == STEP_DONE &&
		    (!returned ||
		     !code_call_before(walker->code, caller->registers.pc, caller->registers.alternate_mode, &call) ||
		     call.indirect || !callee->registers.pc ||
		     code_kind_at(walker->code, call.target, call.alternate_mode) == CODE_INDIRECT_JUMP))
			return step;
	}
	return step_failed(returned ? "the return address that led here was overwritten" : "the pc is not in code");
}

static struct step by_analysis(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	const struct table_row *tables = &callee->recipe->tables;
	const struct row *row = is_allowed(walker, METHOD_CODE_ANALYSIS)
					? code_row_within(walker->code, &callee->registers, tables->function_start,
							  tables->function_end)
					: NULL;

	return by_guess(walker, callee, row, METHOD_CODE_ANALYSIS, LINK_POSSIBLE, caller);
}

/* An entry of .ARM.exidx holds at calls, and not before the prologue or behind the epilogue. So for an interrupted
 * frame the code decides, and failing that the entry is as much a guess. */
static struct step by_inexact_table(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	struct cursor analysed;
	struct step step = by_guess(walker, callee, callee->recipe->tables.row, METHOD_AT_CALLS, LINK_POSSIBLE, caller);
	struct step analysis = by_analysis(walker, callee, &analysed);

	if (analysis.result != STEP_DONE ||
	    (step.result == STEP_DONE && caller->registers.pc == analysed.registers.pc &&
	     caller->floor == analysed.floor))
		return step;
	*caller = analysed;
	return analysis;
}

/* Whether tables lead from the frame to `outer`. */
static bool leads_to(struct walker *walker, const struct cursor *frame, const struct cursor *outer)
{
	struct cursor frames[2] = {*frame};

	for (unsigned i = 0; i < MAX_SKIPPED_FRAMES; i++) {
		struct cursor *caller = &frames[(i + 1) % 2];
		if (follow_tables(walker, &frames[i % 2], caller).result != STEP_DONE || caller->floor > outer->floor ||
		    link_direct(walker, &frames[i % 2], caller) == LINK_REFUTED)
			return false;
		if (caller->floor == outer->floor)
			return caller->registers.pc == outer->registers.pc;
	}
	return false;
}

/* A function whose code is missing may keep no frame pointer. The one in the register is then that of a frame further
 * out, whose return address lies between the two. If there is such a frame, it replaces `caller`. */
static bool find_skipped(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	struct process *process = walker->process;
	const struct machine *machine = process->machine;
	const struct module *module = module_at(process, registers_lookup_address(&callee->registers));
	uint64_t size = machine->register_size, end = min_u64(caller->floor - size, callee->floor + MAX_SKIPPED_SIZE),
		 word;
	struct cursor frame;

	if (!module || module->image || machine->has_link_register || !is_allowed(walker, METHOD_SCAN))
		return false;
	for (uint64_t slot = callee->floor; slot < end && walker_spend(walker) && memory_word(process, slot, &word);
	     slot += size) {
		if (!module_at(process, word) || !memory_is_code(process, word))
			continue;
		frame.registers = callee->registers;
		frame.registers.known =
			(struct register_set){{callee->registers.known.bits[0] & machine->preserved.bits[0]}};
		frame.registers.pc = word;
		frame.registers.interrupted = false;
		registers_set(&frame.registers, machine->sp, slot + size);
		cursor_start(walker, &frame, METHOD_SCAN);
		if (frame.recipe->behind_call && link_across_gap(walker, callee, &frame) != LINK_REFUTED &&
		    leads_to(walker, &frame, caller)) {
			*caller = frame;
			caller->doubtful = machine->preserved;
			return true;
		}
	}
	return false;
}

static struct step by_frame_pointer(struct walker *walker, const struct cursor *callee, enum link needed,
				    struct cursor *caller)
{
	bool allowed = is_allowed(walker, METHOD_FRAME_POINTER);
	struct step step =
		by_guess(walker, callee, allowed ? frame_pointer_row(walker->process, &callee->registers) : NULL,
			 METHOD_FRAME_POINTER, needed, caller);

	if (step.result == STEP_DONE)
		caller->after_gap = find_skipped(walker, callee, caller) || link_shows_gap(walker, callee, caller);
	return step;
}

static struct step undescribed(struct walker *walker, const struct cursor *frame)
{
	const struct module *module = module_at(walker->process, registers_lookup_address(&frame->registers));

	if (module && !module->image && !walker->scanning)
		return step_failed(arena_printf(walker->process->arena, "the unwind tables are in %s, which is %s",
						module->name,
						module->status == MODULE_MISMATCH ? "another build" : "missing"));
	return step_failed("no unwind table covers this frame, and no other method applies");
}

/* `failure` is what the tables gave. The first failure is the one to tell. */
static struct step without_tables(struct walker *walker, const struct cursor *callee, struct step failure,
				  struct cursor *caller)
{
	struct step step = not_applicable;

	if (callee->recipe->tables.frame_pointer_first)
		step = by_frame_pointer(walker, callee, LINK_POSSIBLE, caller);
	if (step.result != STEP_DONE)
		step = by_analysis(walker, callee, caller);
	if (step.result == STEP_DONE)
		return step;
	if (failure.result != STEP_FAILED)
		failure = step;

	/* Where a row led nowhere, the frame pointer is most likely that of a frame further out. */
	bool contradicted = failure.result == STEP_FAILED && !callee->recipe->tables.damage &&
			    register_set_has(&callee->registers.known, walker->arch->machine.sp);
	step = by_frame_pointer(walker, callee, contradicted ? LINK_PROVEN : LINK_POSSIBLE, caller);
	if (step.result == STEP_DONE)
		return step;
	return failure.result == STEP_FAILED ? failure : undescribed(walker, callee);
}

struct step chain_step(struct walker *walker, const struct cursor *callee, struct cursor *caller)
{
	if (callee->recipe->trampoline && is_allowed(walker, METHOD_SIGNAL))
		return by_signal_frame(walker, callee, caller);
	if (!callee->recipe->is_code)
		return by_bad_call(walker, callee, caller);
	const struct table_row *tables = &callee->recipe->tables;
	bool inexact = callee->registers.interrupted && tables->row && tables->method == METHOD_AT_CALLS;
	struct step step = inexact ? by_inexact_table(walker, callee, caller) : by_tables(walker, callee, caller);
	if (step.result == STEP_DONE || step.result == STEP_OUTERMOST)
		return step;
	if (outermost_frame(walker, &callee->registers))
		return (struct step){.result = STEP_OUTERMOST};
	return without_tables(walker, callee, step, caller);
}
