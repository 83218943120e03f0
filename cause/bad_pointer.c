#include "cause/bad_pointer.h"

#include "base/deadline.h"
#include "process/signals.h"
#include "value/operand/operand.h"
#include "value/target.h"

#include <inttypes.h>

static const char *describe(struct inquiry *inquiry, const struct operand *operand, bool says_text)
{
	struct process *process = inquiry->process;

	if (!operand->has_number || mapping_at(process, operand->number))
		return NULL;
	const char *nature = says_text ? NULL : target_of_bad_address(process, operand->number);
	if (!operand->pointer)
		return nature ? arena_printf(inquiry->arena, "the pointer is %s", nature) : NULL;
	if (!operand->number)
		return arena_printf(inquiry->arena, "%s is null", operand->pointer);
	/* The summary has the address already, and the operand the name. */
	if (!nature && operand->text)
		return NULL;
	return arena_printf(inquiry->arena, "%s is 0x%" PRIx64 "%s%s", operand->pointer, operand->number,
			    nature ? ", " : "", nature ?: "");
}

void bad_pointer_explain(struct inquiry *inquiry, const struct incident *incident, struct finding *finding)
{
	const struct signal_info *signal = &incident->signal;
	struct report_crash *crash = &inquiry->report->crash;
	const struct report_frame *frame = task_frame(incident->task, incident->frame);

	if (!frame || !incident->registers || !incident->registers->interrupted ||
	    (signal->detailed ? !signals_is_fault(signal) : incident->by_itself) ||
	    (signal->number != SIGNAL_SEGV && signal->number != SIGNAL_BUS) ||
	    strcmp(finding->kind, "stack-overflow") == 0 || strcmp(finding->kind, "stack-smashing") == 0)
		return;
	const struct frame_state *state = incident->task->stack.frames.at[frame->walked].state;
	struct activation activation = {incident->registers->pc, true, incident->registers, state ? state->cfa : 0,
					NULL};
	/* The names within a system library say little, and reading its DWARF costs more than the whole report. */
	bool with_names = frame->site->line && !(frame->site->roles & ROLE_SYSTEM) && !deadline_passed;
	struct operand operand =
		operand_find(inquiry->process, &activation,
			     !signal->detailed || signal->code == CODE_KERNEL ? NULL : &signal->address, with_names);
	const char *details = describe(inquiry, &operand, finding->details && strstr(finding->details, "text"));

	crash->operand = operand.text;
	if (details)
		finding->details =
			finding->details ? arena_printf(inquiry->arena, "%s; %s", finding->details, details) : details;
}
