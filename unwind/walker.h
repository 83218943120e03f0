/* The walker's state, for the files of unwind/. */
#pragma once

#include "arch/arch.h"
#include "base/limits.h"
#include "unwind/walk_options.h"

struct walker {
	struct process *process;
	const struct arch *arch;
	struct walk_options options;
	struct map recipes[2]; /* by return address, and by interrupted address */
	size_t frame_count;    /* of all walks so far */
	size_t register_sets;  /* how many of them asked to keep their registers */
	struct runtimes *runtimes;
	struct code *code;

	bool wary; /* the stack is known to be damaged, so even what tables find must fit its call */

	/* For scanning. */
	bool scanning;
	size_t scan_work; /* of all scans so far */
	struct map exits; /* see link.c */
};

/* Counts one word, step or instruction of a scan. False once the limit for the core is reached. */
static inline bool walker_spend(struct walker *walker)
{
	return ++walker->scan_work <= LIMIT_SCAN_WORK;
}
