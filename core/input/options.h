/* How a stream is read. */
#pragma once

#include "process/state.h"

enum {
	INPUT_DEFAULT_BUDGET = 32 << 20
};

/* All of these concern streams, which is whatever is not a plain core in a regular file. */
struct input_options {
	bool spool;               /* keep all of it */
	bool progress;            /* standard error is a terminal */
	int spool_fd;             /* if above 0, an empty file in memory in place of one in TMPDIR; it is not closed */
	int reread_fd;            /* another such file, for what is read again; see core/input/reread.h */
	uint64_t spool_room;      /* the most that each file may hold. 0 is no limit */
	const char *way_to_spool; /* for the warning that a page was let go. NULL stands for "--spool" */
	uint64_t budget;          /* see core/input/plan.h. 0 stands for INPUT_DEFAULT_BUDGET */

	/* As in process_options. Without it no stack pointer is known, and stacks count against the budget. */
	machine_finder *find_machine;

	/* If set, is shown every byte of the decompressed core once, in order, whether it is kept or not. */
	void (*tap)(void *context, struct bytes bytes);
	void *tap_context;
};
