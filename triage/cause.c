#include "triage/cause.h"

#include <inttypes.h>
#include <signal.h>

bool cause_is_snapshot(const struct core *core)
{
	return core->notes.signal.number == 0 || core->notes.signal.number == SIGSTOP;
}

void cause_find(struct builder *builder)
{
	struct report_crash *crash = &builder->report->crash;
	const struct signal_info *signal = &builder->core->notes.signal;
	const struct report_thread *thread = &builder->subjects.at->report;

	crash->kind = crash->summary = cause_is_snapshot(builder->core) ? "snapshot" : "unknown";
	if (cause_is_snapshot(builder->core))
		return;
	const char *name = sigabbrev_np(signal->number);
	crash->tid = report_known((uint32_t)thread->tid);
	crash->signal_number = signal->number;
	crash->signal = name ? arena_printf(builder->arena, "SIG%s", name) : NULL;
	crash->blamed =
		thread->frames.count ? arena_copy(builder->arena, thread->frames.at, sizeof *crash->blamed) : NULL;
	crash->function = thread->frames.count ? thread->frames.at->site->function : NULL;
	if (signal->number == SIGSEGV && signal->detailed && signal->code > 0) {
		crash->address = report_known(signal->address);
		crash->kind = crash->summary = signal->address < 4096 ? "null-dereference" : "bad-address";
	}
}
