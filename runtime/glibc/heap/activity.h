/* Whether malloc was at work when the process stopped. What it has half done is no damage. */
#pragma once

#include "runtime/glibc/heap/arenas.h"
#include "runtime/task.h"

/* Whether the frames of the library from this native one on are the allocator's, as far as their names tell. */
bool activity_is_allocating(const struct malloc_heap *heap, const struct task *task, size_t first);

/* False only if no thread can be inside the allocator, but one that faulted or aborted there. */
bool activity_is_possible(const struct malloc_heap *heap, const struct tasks *tasks);

/* The same for one arena's chunks, given that answer. The lock is taken only once the C library has started a
 * thread, which a second arena proves, and a second thread does not: io_uring has its own. */
static inline bool activity_may_touch(const struct malloc_heap *heap, const struct malloc_arena *arena, bool possible)
{
	return possible && (arena->is_locked || heap->process->threads.count == 1 || heap->arenas.count == 1);
}
