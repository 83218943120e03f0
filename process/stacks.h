/* The one answer to "which stack is this".
 *
 * A stack need not be a mapping of its own. Where a thread's guard is a marker in the page table, the guard lies inside
 * the mapping, and neighbouring stacks become one mapping. They are told apart by the threads' descriptors: the C
 * library puts each at the top of its thread's stack, and the thread pointer leads to it. */
#pragma once

#include "process/mappings.h"

/* The addresses of one stack. */
struct stack_extent {
	uint64_t start, end;
	const struct mapping *mapping; /* that holds it; NULL if there is no stack */
	uint64_t guard;                /* where its guard begins, which ends at `start`; `start` if none is known */
	const struct thread *thread;   /* whose descriptor is at its top, or NULL */
};

/* For process_open(). Reads nothing yet. */
void stacks_open(struct process *process);

/* The stack that a stack pointer belongs to. After an overflow that lies in the stack's guard or below it, so this is
 * the first readable memory at or above it, however far away. */
struct stack_extent mapping_stack(const struct process *process, uint64_t sp);

/* The same without reading memory, for a source that decides what to keep. It may take in a guard and unused stacks. */
struct stack_extent stacks_outline(const struct process *process, uint64_t sp);
