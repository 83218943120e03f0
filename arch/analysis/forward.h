/* The row for one place in a function whose entry is not known, from a run forward to a return. */
#pragma once

#include "arch/analysis/analyzer.h"

/* `address` is that of the instruction at which the frame stands; `in_call` says that it is a call in progress.
 * NULL if no return is found that can be believed. */
const struct row *forward_row(struct analyzer *analyzer, uint64_t address, bool alternate_mode, bool in_call);
