#include "cause/origin.h"

bool origin_is_programs_own(const struct report_frame *frame)
{
	return !frame->trampoline &&
	       !(frame->site->roles & (ROLES_OF_MACHINERY | ROLE_SYSTEM | ROLE_SUPPORT | ROLE_LIBRARY));
}

const struct report_site *origin_from(const struct task *task, const struct report_frame *fault,
				      const struct report_frame *blamed)
{
	const struct report_site *native = NULL;
	bool reached = false;

	vec_each (frame, &task->report.frames) {
		if (frame->walked < fault->walked)
			continue;
		if (frame->after_gap && frame->walked > blamed->walked)
			break;
		reached |= frame->walked > blamed->walked ||
			   (frame->walked == blamed->walked && frame->site == blamed->site);
		if (!origin_is_programs_own(frame))
			continue;
		if (frame->scripted)
			return frame->site;
		if (reached && !native)
			native = frame->site;
		if (native && task_is_all_native(task))
			break;
	}
	return native && (native->function || native->file) ? native : NULL;
}
