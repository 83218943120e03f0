/* Several cores, walked side by side and printed in order. They are walked by worker processes, so that none can stop
 * the others. A worker takes one core after another, since a fork and its page faults cost more than a small walk. */
#pragma once

#include "cmd/operands.h"

struct batch {
	const struct paths *cores;
	bool headings; /* name each core above its report */
	/* Runs in a worker: prints one core's report, frees what that took, and returns its exit status. */
	int (*walk)(void *context, const char *core);
	void *context;
};

/* Returns the worst exit status. */
int batch_run(const struct batch *batch);
