/* A report in the making, for the files of report/build/. */
#pragma once

#include "report/build/options.h"
#include "runtime/runtime.h"

struct builder {
	struct arena *arena;
	struct process *process;
	const struct build_options *options;
	struct walker *walker;
	struct runtimes *runtimes;
	struct tail_calls *tail_calls;
	struct variables *variables; /* NULL until a frame needs it */
	struct replay *replay;       /* the same */
	struct tasks tasks;          /* the first is the thread that took the signal */
	struct report_sites sites;   /* of native frames */
	const struct task *culprit;  /* the one that holds the blamed frame */
	struct map modules;          /* struct report_module by the address of its struct module */
	struct report *report;
};
