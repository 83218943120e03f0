/* The census of glibc's heap. */
#pragma once

#include "report/heap.h"
#include "runtime/glibc/heap/arenas.h"
#include "runtime/task.h"

/* Counts the arenas that have been found, and the chunks with mappings of their own. */
void count_blocks(struct malloc_heap *heap, const struct tasks *tasks, struct report_heap *report);
