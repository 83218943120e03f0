/* The regions and operations of libunwind's UNW_INFO_FORMAT_DYNAMIC. docs/runtimes.md says how each is read. */
#pragma once

#include "runtime/jit/registry.h"

/* The row at an address of the procedure from `start` to `end`, by the list of regions that begins at `first`.
 * NULL if there are none, or they are malformed. */
const struct row *regions_row(struct registry *registry, uint64_t first, uint64_t start, uint64_t end,
			      uint64_t address);
