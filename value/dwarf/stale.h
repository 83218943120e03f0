/* The registers that a frame has given back. LLVM's locations count from the stack pointer or the frame pointer as the
 * function's body has them, and say nothing of the instructions that move them. */
#pragma once

#include "value/dwarf/scopes.h"

/* Sets scopes->stale, once. */
void stale_find(struct process *process, const struct activation *activation, struct scopes *scopes);

/* Whether an interrupted frame stands before the store that first fills this slot, in the function's first run of
 * instructions. Clang 19 ends the prologue before it has stored an argument whose location is that slot throughout. */
bool stale_is_unfilled(struct process *process, const struct activation *activation, struct scopes *scopes,
		       uint64_t base, int64_t offset);
