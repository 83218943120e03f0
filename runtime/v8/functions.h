/* JavaScript functions: their names, their scripts, and the lines that places in their code stand for. */
#pragma once

#include "runtime/v8/engine.h"

enum {
	V8_UNKNOWN = -2 /* an offset or a position; -1 is a function's entry */
};

/* The SharedFunctionInfo of the function that the word refers to, or 0. */
uint64_t v8_shared_of(const struct v8 *v8, uint64_t word);

/* Its bytecode, or 0 for a built-in function. */
uint64_t v8_bytecode_of(const struct v8 *v8, uint64_t shared);

const char *v8_function_name(struct v8 *v8, uint64_t shared);

/* A position holds an offset in a script, and the number of an inlined call or -1. This gives the last one that a table
 * has at or before the code offset, or 0. */
uint64_t v8_position_at(struct v8 *v8, struct bytes table, int64_t code_offset);
int64_t v8_position_inlining(uint64_t position);

/* Append a frame that stands at a position, or at an offset in the function's bytecode. */
void v8_push_position(struct v8 *v8, uint64_t shared, uint64_t position, managed_frames *frames);
void v8_push_bytecode(struct v8 *v8, uint64_t shared, int64_t offset, managed_frames *frames);
