/* The machine code that V8 made of JavaScript functions. */
#pragma once

#include "runtime/v8/functions.h"

enum v8_tier {
	V8_BASELINE,
	V8_MAGLEV,
	V8_TURBOFAN,
	V8_OTHER, /* a regular expression, or a stub */
};

struct v8_code {
	enum v8_tier tier;
	uint64_t start, size;
	uint64_t data;          /* of optimized code, what deoptimization needs; of baseline code, the bytecode */
	uint64_t shared;        /* of optimized code: the outermost function */
	struct bytes positions; /* of baseline code: how long each bytecode's instructions are */
	struct bytes translations;
};

/* The code on V8's heap that holds the address, or NULL. */
const struct v8_code *v8_code_at(struct v8 *v8, uint64_t address);

/* Whether it is the code of this function. */
bool v8_code_is_of(const struct v8 *v8, const struct v8_code *code, uint64_t shared);

/* Appends the frame of the function, whose code it is, with its inlined calls. */
void v8_code_push(struct v8 *v8, const struct v8_code *code, uint64_t shared, uint64_t pc, bool interrupted,
		  managed_frames *frames);
