/* The mappings of a process. */
#pragma once

#include "process/state.h"

/* For a source: sorts the mappings, and drops those that overlap an earlier one. */
void mappings_sort(struct memory *memory);

/* The mapping that holds the address, or NULL. */
struct mapping *mapping_at(const struct process *process, uint64_t address);

/* The mapping that holds the address, or else the next above it, or NULL. */
struct mapping *mapping_from(const struct process *process, uint64_t address);
