#include "cause/origin.h"

static bool is_programs_own(const struct report_site *site)
{
	unsigned roles = site->roles & ROLE_IF_STATIC ? site->roles & ~(unsigned)ROLES_OF_MACHINERY : site->roles;

	return !(roles & (ROLES_OF_MACHINERY | ROLE_SYSTEM | ROLE_LIBRARY));
}

const struct report_site *origin_from(const struct task *task, const struct report_frame *first)
{
	const struct report_site *native = NULL;
	bool reached = false;

	vec_each (frame, &task->report.frames) {
		if (frame->walked < first->walked)
			continue;
		if (frame->after_gap && frame->walked > first->walked)
			break;
		reached |= frame->site == first->site || frame->walked > first->walked;
		if (frame->scripted && is_programs_own(frame->site))
			return frame->site;
		if (reached && !native && !frame->trampoline && is_programs_own(frame->site))
			native = frame->site;
	}
	return native && (native->function || native->file) ? native : NULL;
}
