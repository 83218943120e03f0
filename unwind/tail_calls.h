/* The frames of functions that left by a jump to another, and so have no place on the stack. */
#pragma once

#include "unwind/walk.h"

/* Keeps what it learns about each function and call, for all threads of the core. */
struct tail_calls *tail_calls_open(struct walker *walker);

/* Adds the frames that every possible chain of tail calls has. They have METHOD_TAIL_CALL, and no sp or state. */
void tail_calls_insert(struct tail_calls *tail_calls, struct stack *stack);

/* Whether the call in callee[1] led to the function of `callee` with no tail call in between.
 * `target` is where the call went if it is an indirect one, or 0 if that is not known. */
bool tail_calls_is_direct(struct tail_calls *tail_calls, const struct frame *callee, uint64_t target);
