/* Several cores, walked side by side and printed in order. Each has a process of its own, so that none can stop the
 * others or leave them its memory. */
#pragma once

#include "cmd/operands.h"

struct batch {
	const struct paths *cores;
	bool headings; /* name each core above its report */
	/* Runs in the child: prints one core's report, and returns its exit status. */
	int (*walk)(void *context, const char *core);
	void *context;
};

/* Returns the worst exit status. */
int batch_run(const struct batch *batch);
