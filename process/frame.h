/* The frames of one stack, as a walk finds them. */
#pragma once

#include "base/vec.h"
#include "process/registers.h"

/* What only some frames keep: those that were interrupted, and all on request. */
struct frame_state {
	struct registers registers;
	uint64_t cfa;                        /* 0 if not known */
	const struct trampoline *trampoline; /* the one that led here, if it was known by its bytes */
	uint64_t trampoline_sp;              /* which its offsets count from */
};

struct frame {
	uint64_t pc;
	uint64_t sp;               /* 0 if not known */
	uint64_t bsp;              /* on a register stack; otherwise 0 */
	struct frame_state *state; /* or NULL */
	uint8_t method;            /* the enum method that led here from the callee */
	bool exact_pc;             /* pc is in the frame's own instruction, and not behind a call */
	bool after_gap;            /* frames may be missing between the callee and this one */
};

struct stack {
	VEC(struct frame) frames; /* innermost first */
	bool complete;            /* it reaches the outermost frame, without a gap */
	const char *end;          /* why the walk ended */
};

static inline uint64_t frame_lookup_address(const struct frame *frame)
{
	return frame->pc - !frame->exact_pc;
}
