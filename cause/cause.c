#include "cause/cause.h"

#include "arch/syscall.h"
#include "base/text.h"
#include "cause/bad_pointer.h"
#include "cause/fault.h"
#include "cause/fingerprint.h"
#include "cause/hangs.h"
#include "cause/incident.h"
#include "cause/machinery.h"
#include "cause/origin.h"
#include "cause/signature.h"
#include "cause/waits.h"
#include "process/signals.h"

#include <inttypes.h>

bool cause_is_snapshot(const struct process *process)
{
	/* A debugger records the signal that it stopped the process with. */
	return !signals_dumps_core(process->signal.number);
}

bool cause_needs_all_threads(const struct process *process)
{
	return !signals_is_fault(&process->signal) || process->signal.number == SIGNAL_TRAP;
}

static bool is_same_place(const struct report_site *a, const struct report_site *b)
{
	return a && b && a->pc == b->pc && a->line == b->line && strcmp(a->function ?: "", b->function ?: "") == 0;
}

void cause_adopt(struct arena *arena, struct report *report, const struct report_crash *other)
{
	struct report_crash own = report->crash, *crash = &report->crash;
	bool same_blame = own.blamed && other->blamed && is_same_place(own.blamed->site, other->blamed->site);

	*crash = *other;
	crash->blamed = same_blame ? own.blamed : NULL;
	crash->source = same_blame ? own.source : NULL;
	if (is_same_place(own.origin, other->origin)) {
		crash->origin = own.origin;
	} else if (other->origin) {
		struct report_site *origin = arena_copy(arena, other->origin, sizeof *origin);
		origin->id = report->site_count++;
		crash->origin = origin;
	}
}

static const char *describe_sender(struct inquiry *inquiry, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	struct report_crash *crash = &inquiry->report->crash;

	if (signal->number == SIGNAL_XCPU && !signals_was_sent(signal))
		return "killed at the limit on CPU time";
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
		return arena_printf(inquiry->arena, "killed from outside its pid namespace (uid %" PRIu32 ")",
				    signal->sender_uid);
	return arena_printf(inquiry->arena, "killed by process %" PRId32 " (uid %" PRIu32 ")", signal->sender_pid,
			    signal->sender_uid);
}

static struct finding judge_abort(const struct incident *incident)
{
	struct finding finding = finding_of_abort(incident->ending.roles);

	finding.blamed = machinery_blamed(incident->task, incident->ending);
	return finding;
}

static struct finding judge_forbidden_call(struct inquiry *inquiry, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	const struct process *process = inquiry->process;
	const char *name =
		signals_call_is_native(signal, process) ? syscall_name(process, (uint32_t)signal->system_call) : NULL;

	return (struct finding){
		.kind = "killed",
		.reason = "forbidden-system-call",
		.what = arena_printf(inquiry->arena, "killed for the forbidden system call %s",
				     name ?: arena_printf(inquiry->arena, "%" PRId32, signal->system_call)),
		.blamed = task_frame(incident->task, incident->frame)};
}

static struct finding judge_kill(struct inquiry *inquiry, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	struct finding finding = {.kind = "killed", .blamed = task_frame(incident->task, incident->frame)};

	if (incident->by_itself)
		finding.blamed =
			incident->machinery.broken ? NULL : task_frame(incident->task, incident->machinery.end);
	else /* Any thread may take a signal for the process. */
		finding.no_origin = signal->number != SIGNAL_XCPU || signals_was_sent(signal) ||
				    inquiry->process->threads.count > 1;
	if (!signal->detailed && !incident->by_itself) {
		finding.kind = "unknown";
		finding.what = "a signal whose sender the core does not hold";
	} else {
		finding.what = describe_sender(inquiry, incident);
	}
	return finding;
}

static struct finding judge_bystander(struct inquiry *inquiry, const struct incident *incident)
{
	bool is_abort = incident->signal.number == SIGNAL_ABRT;

	return (struct finding){.kind = is_abort ? "abort" : "killed",
				.what = is_abort ? "abort by a signal from within the process"
						 : describe_sender(inquiry, incident),
				.details = "the thread that took it was not sending it"};
}

static struct finding judge(struct inquiry *inquiry, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;

	if (inquiry->process->signal_lost)
		return (struct finding){.kind = "unknown", .what = "a dump that is cut off before it names the signal"};
	if (cause_is_snapshot(inquiry->process))
		return (struct finding){.kind = "snapshot", .what = "snapshot of a live process"};
	if (incident->aborted)
		return judge_abort(incident);
	if (incident->bystander)
		return judge_bystander(inquiry, incident);
	/* Without an instruction that traps, ARM's division routines raise the signal. */
	if (incident->by_itself && incident->machinery.roles & ROLE_DIVIDE)
		return (struct finding){.kind = "divide-by-zero",
					.what = "integer division by zero",
					.blamed = machinery_blamed(incident->task, incident->machinery)};
	if (signals_is_fault(signal) ||
	    (!signal->detailed && !incident->by_itself && signals_can_be_fault(signal->number)))
		return fault_judge(inquiry, incident);
	if (signal->number == SIGNAL_SYS && signal->detailed && signal->code > 0)
		return judge_forbidden_call(inquiry, incident);
	return judge_kill(inquiry, incident);
}

static const char *with_origin(struct arena *arena, const char *text, const struct report_site *blamed,
			       const struct report_site *origin)
{
	if (!origin || origin == blamed ||
	    (blamed && blamed->function && origin->function && strcmp(blamed->function, origin->function) == 0))
		return text;
	text = arena_printf(arena, "%s%s", text, blamed && (blamed->function || blamed->module) ? ", from" : " in");
	if (origin->function)
		text = arena_printf(arena, "%s %s%s", text, origin->function, origin->file ? " at" : "");
	if (origin->file)
		text = arena_printf(arena, "%s %s", text, text_base_name(origin->file));
	return origin->file && origin->line ? arena_printf(arena, "%s:%" PRIu32, text, origin->line) : text;
}

static const char *summarize(struct inquiry *inquiry, const struct finding *finding)
{
	struct arena *arena = inquiry->arena;
	const struct report_crash *crash = &inquiry->report->crash;
	const struct report_site *site = crash->blamed ? crash->blamed->site : NULL;
	const char *text = finding->what;

	if (site && site->function)
		text = arena_printf(arena, "%s in %s", text, site->function);
	else if (site && site->module)
		text = arena_printf(arena, "%s in %s+0x%" PRIx64, text, site->module->name,
				    site->pc - site->module->start);
	else if (*text && text[strlen(text) - 1] == ',') /* it stood before the place */
		text = arena_string(arena, text, strlen(text) - 1);
	text = with_origin(arena, text, site, crash->origin);
	if (inquiry->culprit != inquiry->tasks->at)
		text = arena_printf(arena, "%s, in thread %" PRId32, text, inquiry->culprit->report.tid);
	if (crash->original_signal)
		text = arena_printf(arena, "%s (a handler caught the %s)", text, crash->original_signal);
	if (inquiry->report->deadlocks.count && cause_needs_all_threads(inquiry->process))
		text = arena_printf(arena, "%s, in a deadlock", text);
	return finding->details ? arena_printf(arena, "%s: %s", text, finding->details) : text;
}

static struct finding weigh_findings(struct inquiry *inquiry, const struct incident *incident)
{
	struct findings findings = {.arena = inquiry->arena};
	struct finding by_signal = judge(inquiry, incident);

	by_signal.task = incident->task;
	findings_add(&findings, by_signal);
	runtimes_each (instance, inquiry->runtimes, explain)
		instance->runtime->explain(instance->self, incident, &findings);
	hangs_explain(inquiry, &findings);
	return findings_conclude(&findings);
}

static const struct report_site *origin_of(const struct incident *incident, const struct finding *finding)
{
	const struct report_frame *blamed = finding->thrower ?: finding->blamed;
	const struct report_frame *fault =
		finding->task == incident->task ? task_frame(incident->task, incident->frame) : NULL;

	if (finding->origin || !blamed || finding->no_origin)
		return finding->origin;
	return origin_from(finding->task, fault && fault->walked < blamed->walked ? fault : blamed, blamed);
}

void cause_find(struct inquiry *inquiry, bool with_signature)
{
	struct report_crash *crash = &inquiry->report->crash;
	struct incident incident = incident_find(inquiry);

	if (!cause_is_snapshot(inquiry->process)) {
		crash->tid = report_known((uint32_t)inquiry->tasks->at->report.tid);
		crash->signal_number = signals_own_number(inquiry->process, inquiry->process->signal.number);
		crash->signal = signals_name(inquiry->arena, inquiry->process->signal.number);
		crash->code = signals_code_name(&incident.signal);
		crash->original_signal = incident.caught ? signals_name(inquiry->arena, incident.signal.number) : NULL;
	}
	waits_find(inquiry);
	struct finding finding = weigh_findings(inquiry, &incident);
	const struct report_frame *blamed = finding.blamed;
	crash->kind = finding.kind;
	crash->reason = finding.reason;
	crash->message = finding.message;
	crash->exception_type = finding.exception_type;
	crash->origin = origin_of(&incident, &finding);
	inquiry->culprit = finding.task;
	if (blamed) {
		crash->blamed = arena_copy(inquiry->arena, blamed, sizeof *blamed);
		crash->function = blamed->site->function;
	}
	bad_pointer_explain(inquiry, &incident, &finding);
	crash->summary = hangs_summarize(inquiry, &finding) ?: summarize(inquiry, &finding);
	if (!with_signature)
		return;
	size_t first = blamed ? (size_t)(blamed - finding.task->native.at) : incident.frame;
	signature_set(inquiry, first);
	fingerprint_set(inquiry, first);
}
