/* The walk of one thread's stack. */
#pragma once

#include "arch/arch.h"
#include "unwind/walk_options.h"

/* The walker keeps what it learns about each address, for all threads of the core. */
struct walker *walker_open(struct process *process, const struct walk_options *options);

/* Its view of the machine code. */
struct code *walker_code(const struct walker *walker);

/* The runtimes that it has met. */
struct runtimes *walker_runtimes(const struct walker *walker);

/* Says that DWARF will be read at every address of the walks so far, so that a second thread can inflate it. */
void walker_announce(const struct walker *walker);

struct stack walk_thread(struct walker *walker, const struct thread *thread);

/* Walks one of a runtime's many stacks into *stack, whose room it reuses. Its frames do not count towards the threads'
 * limit. There is no scan, as such stacks lie side by side in a heap. */
void walk_task(struct walker *walker, const struct registers *registers, bool keep_registers, struct stack *stack);
