/* What text and HTML say alike. Nothing here is escaped. */
#pragma once

#include "report/report.h"

/* "shop.c:16", or NULL. */
const char *wording_place(struct arena *arena, const struct report_site *site);

/* The function, "libc.so.6+0x8f3cd" or "??". */
const char *wording_name(struct arena *arena, const struct report_site *site);

/* "shop (pid 4242, x86_64) crashed with SIGSEGV". */
const char *wording_process(struct arena *arena, const struct report *report);

/* The frame that is the origin, and its thread; or NULL for both. */
const struct report_frame *wording_find_origin(const struct report *report, const struct report_thread **thread);

/* The innermost frame of the program's own code, where a script's comes first. NULL if there is none. */
const struct report_frame *wording_own_frame(const struct report_thread *thread);
