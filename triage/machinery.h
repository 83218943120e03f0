/* The frames through which a process ends itself. They tell how it died, and are never to blame. */
#pragma once

#include "report/report.h"

/* What a run of such frames is about. */
enum machinery_role {
	MACHINERY_RAISE = 1 << 0,
	MACHINERY_ABORT = 1 << 1,
	MACHINERY_ASSERT = 1 << 2,
	MACHINERY_HEAP = 1 << 3,
	MACHINERY_CANARY = 1 << 4,
	MACHINERY_FORTIFY = 1 << 5,
	MACHINERY_TERMINATE = 1 << 6,
	MACHINERY_PANIC = 1 << 7,
	MACHINERY_DIVIDE = 1 << 8,
	MACHINERY_OTHER = 1 << 9,
};

struct machinery {
	size_t end;     /* the index of the first frame behind the run, which may be the number of frames */
	unsigned roles; /* of all its frames */
};

/* The run that begins at a frame, which may be empty. It includes frames of the C runtime, with or without names,
 * and ends before a frame that a signal interrupted. */
struct machinery machinery_from(const struct report_thread *thread, size_t first);

/* The first frame from `index` on that is not of the C++ or Rust standard library, whose templates are compiled into
 * the program. If those were not called by the program, `index`. */
size_t machinery_caller(const struct report_thread *thread, size_t index);

/* Whether the site lies in a library of the C or C++ runtime. */
bool machinery_in_runtime(const struct report_site *site);

/* A function's name without the prefixes of glibc's aliases: "raise" for "__GI___libc_raise". */
const char *machinery_plain_name(const char *function);
