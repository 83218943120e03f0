/* The mappings of a process. */
#pragma once

#include "process/state.h"

/* For a source: sorts the mappings, and drops those that overlap an earlier one. */
void mappings_sort(struct memory *memory);

/* The mapping that holds the address, or NULL. */
struct mapping *mapping_at(const struct process *process, uint64_t address);

/* The mapping that holds the address, or else the next above it, or NULL. */
struct mapping *mapping_from(const struct process *process, uint64_t address);

/* The addresses of one stack. */
struct stack_extent {
	uint64_t start, end;
	const struct mapping *mapping; /* that holds it; NULL if there is no stack */
};

/* The stack that a stack pointer belongs to. After an overflow that lies in the stack's guard or below it, so this is
 * the first readable memory at or above it, however far away. */
struct stack_extent mapping_stack(const struct process *process, uint64_t sp);
