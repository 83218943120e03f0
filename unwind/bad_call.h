/* A pc that is not in code: a call or a return went astray. */
#pragma once

#include "arch/arch.h"

/* The row at the first instruction of any function, which is where a bad call stands. */
const struct row *bad_call_row(struct process *process);

/* Whether the pc is still where a return would have taken it from. A bad call can leave the same trace by chance. */
bool bad_call_was_return(struct process *process, const struct registers *registers);
