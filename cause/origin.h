/* The first line to open in an editor. */
#pragma once

#include "runtime/task.h"

/* Whether the frame lies outside every runtime and standard library. */
bool origin_is_programs_own(const struct report_frame *frame);

/* The innermost line of a script from `fault` outward, or else the first frame from `blamed` outward that lies outside
 * every runtime and standard library. Both are among the task's native frames, and `fault` is not the outer one. NULL
 * if a gap behind `blamed` comes first, if there is no such frame, or if it has neither a name nor a file. */
const struct report_site *origin_from(const struct task *task, const struct report_frame *fault,
				      const struct report_frame *blamed);
