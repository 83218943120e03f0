/* The frames through which a process ends itself. They tell how it died, and are never to blame. */
#pragma once

#include "runtime/finding.h"

/* The run that begins at a frame, which may be empty. It includes frames of the C runtime, with or without names,
 * and ends before a frame that a signal interrupted. */
struct machinery machinery_from(const struct task *task, size_t first);

/* The first frame from `index` on that is not of a standard library, whose templates are compiled into
 * the program. If those were not called by the program, `index`. */
size_t machinery_caller(const struct task *task, size_t index);

/* The frame that called the run, by way of a standard library or not. NULL if a gap may hide it, or if the runtime
 * called itself, as it does at the start and the exit. */
const struct report_frame *machinery_blamed(const struct task *task, struct machinery run);
