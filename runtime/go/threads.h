/* The runtime's records of a thread (struct m) and of its goroutines (struct g), as far as a walk from one stack to
 * another needs them. Only fields that have kept their places since Go 1.18 are read; the rest is found by its form. */
#pragma once

#include "process/process.h"

/* Where a goroutine will go on: its g.sched. */
struct go_context {
	uint64_t sp, pc, link;
};

struct go_thread {
	uint64_t g;                /* whose stack holds the frame */
	bool on_system_stack;      /* the frame is on g0's stack, and not on the goroutine's */
	uint64_t system_sp;        /* where the next switch to g0's stack would begin */
	bool has_goroutine;        /* the thread runs one */
	struct go_context context; /* of that one */
};

/* Finds the thread on one of whose two stacks `sp` lies. `hint` is any of its goroutines, or anything else. */
bool go_thread_find(struct process *process, uint64_t sp, uint64_t hint, struct go_thread *thread);

/* The sp that asmcgocall had on the goroutine's stack, from what it saved in the `size` bytes at `address`; or 0. */
uint64_t go_thread_saved_sp(struct process *process, uint64_t address, uint64_t size);

/* Whether `sp` lies on the stack of a goroutine that no thread runs. */
bool go_is_parked(struct process *process, uint64_t g, uint64_t sp);

/* How many bytes of the g's stack are in use above `sp`; 0 if that lies elsewhere. */
uint64_t go_stack_depth(struct process *process, uint64_t g, uint64_t sp);
