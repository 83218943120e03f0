/* What a parked goroutine waits for. Go records no owner for its locks. */
#pragma once

#include "report/wait.h"
#include "runtime/go/layout.h"

/* All but `go` begins as zeros. */
struct go_waits {
	struct go *go;
	struct map by_address; /* struct wait, so that goroutines which wait for one thing share it */
	uint64_t record_slot;  /* how far above sp the last waiter for a semaphore had its record */
};

struct go_waiter {
	uint64_t g;
	const char *state;
	uint64_t waiting; /* g.waiting */
	uint64_t sp, stack_end;
};

/* NULL unless it waits for one channel, or for a type of package sync that stands on a semaphore. */
const struct wait *go_wait_of(struct go_waits *waits, const struct go_waiter *waiter);
