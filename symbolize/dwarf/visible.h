/* Which variable is in a register or at an address. This takes no interpreter of expressions, and so no libdw. */
#pragma once

#include "symbolize/dwarf/die.h"

struct visible_variable {
	uint64_t order; /* within its scope, as in the source */
	struct die die;
	struct attribute location;
};

struct visible_variables {
	struct visible_variable *at;
	size_t count, room;
	size_t limit;
	bool is_cut; /* there are more than that */
};

/* The variables with a location in the function's scopes that hold the address, the innermost scope's first. */
struct visible_variables visible_at(const struct die *function, uint64_t address, size_t limit);

/* Whether all of the variable is in the register when the code is at the address. */
bool visible_in_register(const struct visible_variable *variable, uint64_t address, unsigned number);

/* The variable with a name that the unit itself declares, outside all namespaces, and that begins at the address. */
bool visible_global(struct unit *unit, uint64_t address, struct die *variable);
