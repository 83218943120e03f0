#include "triage/cause.h"

#include "triage/deadlock.h"
#include "triage/signals.h"
#include "triage/signature.h"
#include "triage/verdict.h"

#include <inttypes.h>

bool cause_is_snapshot(const struct core *core)
{
	int32_t number = core->notes.signal.number;

	/* A debugger records the signal that it stopped the process with. Other machines number their signals
	 * otherwise. */
	return core->machine ? !signals_dumps_core(number) : number == 0 || number == SIGNAL_STOP;
}

static const char *describe_sender(struct builder *builder, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	struct report_crash *crash = &builder->report->crash;

	if (signal->number == SIGNAL_XCPU && !signals_was_sent(signal))
		return "killed at the limit on CPU time";
	if (signal->number == SIGNAL_SYS && signal->code > 0)
		return "killed for a forbidden system call";
	if (signal->number == SIGNAL_XFSZ && incident->by_itself)
		return "killed at the limit on file size";
	if (!signals_was_sent(signal))
		return signal->number == SIGNAL_QUIT && signal->code == CODE_KERNEL ? "killed from its terminal"
										    : "killed";
	crash->sender_uid = report_known(signal->sender_uid);
	crash->sender_pid = (struct report_number){signal->sender_pid > 0, (uint32_t)signal->sender_pid};
	if (incident->by_itself)
		return "killed by itself";
	if (signal->sender_pid <= 0)
		return arena_printf(builder->arena, "killed from outside its pid namespace (uid %" PRIu32 ")",
				    signal->sender_uid);
	return arena_printf(builder->arena, "killed by process %" PRId32 " (uid %" PRIu32 ")", signal->sender_pid,
			    signal->sender_uid);
}

static struct verdict judge(struct builder *builder, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	size_t blamed = incident->by_itself ? incident->machinery.end : incident->frame;

	if (cause_is_snapshot(builder->core))
		return (struct verdict){.kind = "snapshot", .what = "snapshot of a live process", .blamed = SIZE_MAX};
	if (incident->by_itself && signal->number == SIGNAL_ABRT)
		return verdict_on_abort(builder, incident);
	/* Without an instruction that traps, ARM's division routines raise the signal. */
	if (incident->by_itself && incident->machinery.roles & MACHINERY_DIVIDE)
		return (struct verdict){.kind = "divide-by-zero", .what = "integer division by zero", .blamed = blamed};
	if (signals_is_fault(signal) ||
	    (!signal->detailed && !incident->by_itself && signals_can_be_fault(signal->number)))
		return verdict_on_fault(builder, incident);
	if (!signal->detailed && !incident->by_itself)
		return (struct verdict){
			.kind = "unknown", .what = "a signal whose sender the core does not hold", .blamed = blamed};
	return (struct verdict){.kind = "killed", .what = describe_sender(builder, incident), .blamed = blamed};
}

static const char *summarize(struct builder *builder, const struct verdict *verdict)
{
	struct arena *arena = builder->arena;
	const struct report_crash *crash = &builder->report->crash;
	const struct report_site *site = crash->blamed ? crash->blamed->site : NULL;
	const char *text = verdict->what;

	if (site && site->function)
		text = arena_printf(arena, "%s in %s", text, site->function);
	else if (site && site->module)
		text = arena_printf(arena, "%s in %s+0x%" PRIx64, text, site->module->name,
				    site->pc - site->module->start);
	if (builder->culprit != builder->subjects.at)
		text = arena_printf(arena, "%s, in thread %" PRId32, text, builder->culprit->report.tid);
	if (crash->original_signal)
		text = arena_printf(arena, "%s (a handler caught the %s)", text, crash->original_signal);
	if (builder->report->deadlocks.count)
		text = arena_printf(arena, "%s, in a deadlock", text);
	return verdict->details ? arena_printf(arena, "%s: %s", text, verdict->details) : text;
}

void cause_find(struct builder *builder)
{
	struct report_crash *crash = &builder->report->crash;
	struct incident incident = incident_find(builder);

	if (!cause_is_snapshot(builder->core)) {
		crash->tid = report_known((uint32_t)builder->subjects.at->report.tid);
		crash->signal_number = builder->core->notes.signal.number;
		crash->signal = signals_name(builder->arena, crash->signal_number);
		crash->code = signals_code_name(&incident.signal);
		crash->original_signal = incident.caught ? signals_name(builder->arena, incident.signal.number) : NULL;
	}
	struct verdict verdict = judge(builder, &incident);
	const struct report_frame *blamed = incident_frame(&incident, verdict.blamed);
	crash->kind = verdict.kind;
	builder->culprit = incident.subject;
	if (blamed) {
		crash->blamed = arena_copy(builder->arena, blamed, sizeof *blamed);
		crash->function = blamed->site->function;
	}
	deadlock_find(builder);
	crash->summary = summarize(builder, &verdict);
	signature_set(builder, blamed ? verdict.blamed : incident.frame);
}
