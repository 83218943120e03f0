/* What to keep of a core's memory as it goes by, decided from its headers and notes alone.
 *
 * Some ranges are always kept: the live part of each stack, all of the main stack and of the one that faulted, the
 * first page of each module, the vDSO, and what surrounds each register's value.
 *
 * The other pages compete, within four kinds of mapping, so that no kind starves another: stacks that threads stand on,
 * other stacks, code and modules' data, and the rest. Each kind has the budget, and pages of zeros cost nothing.
 * The smallest mappings are sure to be kept whole. Of each other one, the start and the end are, since those are what a
 * heap allocated first and last; between them it takes what is left, in the order of the stream. */
#pragma once

#include "core/byte_source.h"
#include "process/process.h"

/* `core` needs to hold no memory. */
struct plan *plan_make(struct process *process, uint64_t budget);

/* Whether to keep the block of the core's file, which would take `cost` bytes. Blocks must come in order. */
bool plan_keeps(struct plan *plan, struct byte_range block, uint64_t cost);
