/* When a crash happened. A report does not say, so that a core always gives the same one. */
#pragma once

#include <time.h>

/* By the name of the hook's folder that holds the report, else by the file of the core, else by the report's own file.
 * Either path may be NULL. 0 if nothing tells. */
time_t seen_at(const char *report_path, const char *core_path);
