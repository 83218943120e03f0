/* The step by an architecture's frame pointer or back chain. */
#pragma once

#include "arch/arch.h"

/* The row for a frame, or NULL if the convention cannot apply. For a leaf that has not saved the link register, it
 * leads to the address in that register, where the chain alone would skip the caller. */
const struct row *frame_pointer_row(struct process *process, const struct registers *registers);
