/* A report's goroutines, coroutines and the like. There may be millions, so what they have in common is kept once. */
#pragma once

#include "report/report.h"

/* Tasks that differ in nothing but what struct report_task holds. */
struct report_task_group {
	const char *kind, *state;
	const struct report_site *created_by;
	const struct report_thread *stack; /* only its frames, `skipped`, `complete` and `end` count */
	bool on_thread;                    /* a thread shows these frames too */
	bool programs_own;                 /* a frame, or the creator, is in the program's own code */
	uint32_t count;
	uint32_t first, last; /* indexes of tasks */
};

struct report_task {
	const struct report_task_group *group;
	const char *name;
	const struct wait *waits_for; /* or NULL */
	uint64_t id;
	int32_t tid;   /* 0 if no thread runs it */
	uint32_t next; /* the index of the next in its group */
	bool id_is_address;
};

struct report_tasks {
	VEC(struct report_task) all;            /* in the order of their runtimes' lists */
	VEC(struct report_task_group *) groups; /* in the order of their first members */
	bool folded;                            /* text shows a group once, and not each member */
};
