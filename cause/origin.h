/* The first line to open in an editor. */
#pragma once

#include "runtime/task.h"

/* From one of the task's native frames outward: the innermost line of a script, or else the first frame outside every
 * runtime and standard library. NULL if a gap comes first, or there is none. */
const struct report_site *origin_from(const struct task *task, const struct report_frame *first);
