/* Values that straight code fixes, whatever ran before it. Only an architecture whose idioms have loads_address gives
 * any. */
#pragma once

#include "arch/idioms.h"

/* The first arguments of a call, each 0 unless it is a constant. */
struct call_constants {
	uint64_t argument[IDIOM_ARGUMENTS];
};

/* Of the call that ends at the return address. */
struct call_constants constants_of_call(struct process *process, uint64_t return_address);

/* What the function returns for this first argument, if it only computes addresses and loads from them. Otherwise 0. */
uint64_t constants_result(struct process *process, uint64_t function, uint64_t argument);

/* An argument of the frame's function, where the code from its entry to the frame's call is straight and leaves the
 * argument in a register that callees preserve. Otherwise 0. */
uint64_t constants_kept_argument(struct process *process, const struct registers *frame, unsigned index);
