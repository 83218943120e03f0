/* What a report is to hold. */
#pragma once

#include "report/build/questions.h"
#include "symbolize/symbolize.h"
#include "unwind/walk.h"

struct build_options {
	const char *core_path; /* as the report names it */
	struct walk_options walk;
	struct symbolize_options symbolize;

	VEC(int32_t) tids; /* with `crashed_thread`, the threads to report; if neither is given, all */
	bool crashed_thread;
	size_t skip, max_frames; /* max_frames is 0 for no limit */
	bool fold, no_tasks;
	bool no_signature; /* and no fingerprint, which spares loading the library with their checksum */

	bool args, locals, registers, source, modules;
	bool heap;
	struct questions questions;
	bool origin_details; /* the arguments and the source of the origin's frame, where they are to be had */
	bool foreign_names;  /* see struct report_site */
	struct report_number core_time;
};
