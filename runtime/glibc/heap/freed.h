/* A fault that came of using a block after it was freed. */
#pragma once

#include "runtime/finding.h"
#include "runtime/glibc/heap/arenas.h"

struct freed_block {
	uint64_t address; /* 0 if several fit */
	uint64_t size;    /* 0 if none does */
};

/* free() writes over the first two words of a block. This finds a block that is free, that the faulting frame points
 * at, and from one of whose two words the faulting address was made. The heap needs only to have been prepared. */
struct freed_block freed_find(struct malloc_heap *heap, const struct incident *incident);
