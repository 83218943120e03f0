/* What the cause is found from. */
#pragma once

#include "runtime/runtime.h"
#include "unwind/walk.h"

struct inquiry {
	struct arena *arena;
	struct process *process;
	struct runtimes *runtimes;
	struct walker *walker;
	struct tasks *tasks;              /* the first is the thread that took the signal */
	const struct report_sites *sites; /* at which their native frames stand */
	struct report *report;            /* gets the crash and the deadlocks */
	const struct task *culprit;       /* the one that holds the blamed frame, once that is known */
};
