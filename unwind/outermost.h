/* Frames that have no caller, although no table says so. */
#pragma once

#include "unwind/walker.h"

/* Whether the frame is that of a process's or thread's entry point. Asked only of a frame whose tables are missing, or
 * lead to no code: a zero on the stack proves nothing by itself. */
bool outermost_frame(const struct walker *walker, const struct registers *registers);

/* The part of that which knows the code that a thread's or coroutine's first function returns to. No call need precede
 * it. */
bool outermost_by_code(struct process *process, const struct registers *registers);
