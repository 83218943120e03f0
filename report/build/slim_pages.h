/* What a slim core keeps for a report. */
#pragma once

#include "core/slim/slim.h"
#include "report/report.h"

/* The pages that have been read from the core, the live part of each of the report's stacks, and what gdb needs.
 * The report should have every thread and frame, folded or not. */
struct slim slim_pages(struct process *process, const struct report *report);
