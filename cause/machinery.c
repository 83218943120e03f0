#include "cause/machinery.h"

enum {
	/* A stale return address of a call to one of these would mean that it had returned. */
	ROLES_WITHOUT_RETURN = ROLE_ABORT | ROLE_ASSERT | ROLE_HEAP | ROLE_CANARY | ROLE_FORTIFY | ROLE_PANIC
};

/* Whether a frame belongs to a run if that goes on behind it. */
static bool is_undecided(const struct report_site *site, bool may_be_c_library)
{
	return site->inlined || !site->function || site->roles & ROLE_SUPPORT ||
	       (may_be_c_library && !site->file && *site->function == '_');
}

struct machinery machinery_from(const struct task *task, size_t first)
{
	struct machinery run = {.end = first};
	bool shared = false; /* the C library is a module of its own */
	bool broken = false;

	for (size_t i = first; i < task->native.count; i++) {
		const struct report_frame *frame = &task->native.at[i];
		const struct report_site *site = frame->site;
		bool in_runtime = site->roles & ROLE_SYSTEM;
		unsigned role = site->roles & ROLES_OF_MACHINERY;
		shared |= in_runtime && site->module->path;
		broken |= frame->after_gap && i > first;
		if (run.end == i)
			run.broken = broken;
		/* What the runtime called is the program's, with a name or without. */
		if ((in_runtime || frame->trampoline) && run.end < i)
			break;
		if (role || frame->trampoline || in_runtime || (run.end == i && site->roles & ROLE_SUPPORT)) {
			broken &= !(role & ROLES_WITHOUT_RETURN);
			run = (struct machinery){i + 1, run.roles | role, broken};
			if (frame->trampoline && !site->inlined)
				break;
		} else if (!is_undecided(site, !shared)) {
			break;
		}
	}
	return run;
}

/* The machine's frame that runs the innermost script from `walked` outward. */
static uint32_t first_host_of_script(const struct task *task, uint32_t walked)
{
	vec_each (frame, &task->report.frames)
		if (frame->scripted && frame->walked >= walked)
			return frame->walked;
	return UINT32_MAX;
}

size_t machinery_caller(const struct task *task, size_t index)
{
	uint32_t host = index < task->native.count ? first_host_of_script(task, task->native.at[index].walked) : 0;

	for (size_t i = index; i < task->native.count; i++) {
		const struct report_frame *frame = &task->native.at[i];
		/* Whoever started an interpreter did not make the calls of its script. */
		if (frame->site->roles & ROLE_SYSTEM || (frame->after_gap && i > index) || frame->walked >= host)
			break;
		if (!(frame->site->roles & (ROLE_LIBRARY | ROLE_SUPPORT)))
			return i;
	}
	return index;
}

const struct report_frame *machinery_blamed(const struct task *task, struct machinery run)
{
	return run.broken ? NULL : task_frame(task, machinery_caller(task, run.end));
}
