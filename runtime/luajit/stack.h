/* LuaJIT's states and their stacks.
 *
 * An *entry* is the native frame that the interpreter makes when C code calls it, which traces run on as well. It
 * points at its state, and the state at a list of its entries. */
#pragma once

#include "runtime/luajit/traces.h"
#include "runtime/script_stack.h"

struct luajit {
	struct script_reader reader;
	struct map globals;   /* by the address of a table of globals, a map of names by the address of code */
	struct map functions; /* what is read once of each prototype */
	struct map callees;   /* and of each call in one */
};

bool luajit_choose_layout(struct luajit *luajit);

/* If `state`, which was found at `slot` of a native stack, has an entry there: the address of that. Otherwise 0. */
uint64_t luajit_entry_at(struct luajit *luajit, uint64_t state, uint64_t slot);

/* The state's innermost entry that runs calls, or with `after`, the next outer one. 0 if there is none. */
uint64_t luajit_next_entry(struct luajit *luajit, uint64_t state, uint64_t after);

/* Where the innermost call of a stack may stand. Each is 0 if it is not known. */
struct luajit_position {
	uint64_t bases[2], pc; /* from the interpreter's registers */
	struct luajit_snapshot snapshot;
};

void luajit_read_stack(struct luajit *luajit, uint64_t state, const struct luajit_position *position,
		       struct script_stack *stack);
