/* A report in the making, for the files of triage/. */
#pragma once

#include "triage/triage.h"

/* A thread that was walked. */
struct subject {
	const struct thread *thread;
	struct stack stack;
	struct report_thread report; /* its frames are whole until the report is trimmed */
	bool wanted;                 /* the first thread is walked even if not, for the cause */
	bool deadlocked;
};

struct builder {
	struct arena *arena;
	struct core *core;
	const struct triage_options *options;
	struct walker *walker;
	struct tail_calls *tail_calls;
	struct variables *variables;   /* NULL until a frame needs it */
	VEC(struct subject) subjects;  /* the first is the thread that took the signal */
	const struct subject *culprit; /* the one that holds the blamed frame */
	struct map modules;            /* struct report_module by the address of its struct module */
	struct report *report;
};
