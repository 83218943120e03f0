/* The walker's state, for the files of unwind/. */
#pragma once

#include "unwind/walk.h"

struct walker {
	struct core *core;
	const struct arch *arch;
	struct walk_options options;
	struct map recipes[2]; /* by return address, and by interrupted address */
	size_t frame_count;    /* of all walks so far */
	struct runtimes *runtimes;
};
