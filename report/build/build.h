/* From a process to its report. */
#pragma once

#include "report/build/options.h"
#include "report/report.h"

/* Returns NULL after an error. */
struct report *build_report(struct process *process, const struct build_options *options, struct error *error);
