/* What a call does to its caller, from a look at the function that it calls. */
#pragma once

#include "arch/analysis/analyzer.h"

enum callee_kind {
	CALLEE_UNKNOWN,
	CALLEE_RETURNS,
	CALLEE_NEVER_RETURNS,
	/* A short run without a choice or a call. It need not keep to the ABI: it may save registers for its caller,
	 * build the caller's frame, or fetch the pc. */
	CALLEE_HELPER,
};

enum {
	MAX_HELPER_LENGTH = 40
};

struct callee {
	uint8_t kind;     /* an enum callee_kind */
	bool simple;      /* it can return without a call of its own, so its callers may leave the stack unaligned */
	uint8_t depth;    /* to which the calls on its way to a return were looked into */
	uint16_t pops;    /* see struct instruction */
	uint64_t address; /* with the mode bit */
};

static inline bool is_known_to_return(struct callee callee)
{
	return callee.kind == CALLEE_RETURNS || callee.kind == CALLEE_HELPER;
}

struct callee callee_of(struct analyzer *analyzer, const struct instruction *call);
