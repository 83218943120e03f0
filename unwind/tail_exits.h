/* The ways in which a function can leave for another without a call.
 *
 * DWARF says which jumps are tail calls, and the machine code says where each leads. The names that DWARF gives for
 * that would not tell a function from its clone, its namesake in another unit, or what the dynamic linker chose. */
#pragma once

#include "symbolize/call_sites.h"
#include "unwind/code.h"

struct tail_exit {
	struct tail_site site;
	uint64_t target; /* 0 if it can lead anywhere */
};

struct tail_function {
	struct function_calls calls;
	bool has_unlisted; /* it may have exits besides those below, which can lead anywhere */
	VEC(struct tail_exit) exits;
};

/* Fill in the first two. */
struct tail_exits {
	struct process *process;
	struct code *code;
	struct map functions; /* by any address that was asked for */
};

/* The function that holds the address; the same object for all of its addresses. Without DWARF it has no ranges. */
const struct tail_function *tail_exits_of(struct tail_exits *exits, uint64_t address);

bool tail_function_holds(const struct tail_function *function, uint64_t address);

/* Whether the code at the address is in the second instruction set. */
bool tail_is_alternate(struct process *process, uint64_t address);
