/* The state of a procedure at one instruction slot: where each of its caller's values is. */
#pragma once

#include "arch/ia64/record.h"
#include "base/arena.h"

enum {
	IA64_LIMIT_STATES = 16384 /* the prologues and labels of one procedure */
};

/* Where a frame stands in its procedure. */
struct ia64_moment {
	uint64_t slot;       /* from the procedure's start, three to a bundle */
	bool after;          /* that instruction has run: it is a call that has not returned */
	uint64_t predicates; /* by the numbers that the code uses; p0 is true whatever its bit */
};

/* All zeros is the state of a leaf. */
struct ia64_state {
	struct ia64_place places[IA64_SAVED_COUNT]; /* IA64_PRIUNAT has the later of the two saves */
	unsigned return_link;                       /* the branch register that the call wrote */
	bool special;                               /* an unwabi record marks the frame, and `abi` is its number */
	uint16_t abi;
	uint64_t predicates_used; /* the state is the same wherever these bits are */
};

/* Interprets a procedure's descriptors up to the moment. Returns NULL, or what is wrong with them. */
const char *ia64_state_at(struct arena *arena, struct bytes descriptors, struct ia64_moment moment,
			  struct ia64_state *state);
