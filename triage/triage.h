/* From a core to its report. */
#pragma once

#include "report/report.h"
#include "symbolize/symbolize.h"
#include "unwind/walk.h"

struct triage_options {
	const char *core_path; /* as the report names it */
	struct walk_options walk;
	struct symbolize_options symbolize;

	VEC(int32_t) tids; /* with `crashed_thread`, the threads to report; if neither is given, all */
	bool crashed_thread;
	size_t skip, max_frames; /* max_frames is 0 for no limit */
	bool fold;

	bool args, locals, registers, source, modules;
};

/* Returns NULL after an error. */
struct report *triage_report(struct core *core, const struct triage_options *options, struct error *error);
