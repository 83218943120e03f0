/* The registers that a frame has given back. LLVM's locations count from the stack pointer or the frame pointer as the
 * function's body has them, and say nothing of the instructions that move them. */
#pragma once

#include "value/dwarf/scopes.h"

/* Sets scopes->stale, once. */
void stale_find(struct process *process, const struct activation *activation, struct scopes *scopes);
