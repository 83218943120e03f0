/* The outline of a type: its kind and size, and its members, elements or target. That is all that the spelling of an
 * access needs, and for the plain types of C and C++ our own reader gives it. So most faults are named without libdw,
 * which must be loaded, and which needs every section inflated. For any other type it is asked after all. */
#pragma once

#include "symbolize/dwarf/die.h"
#include "value/dwarf/scopes.h"
#include "value/type.h"

struct outlines {
	struct variables *variables;
	struct module *module;
	struct map known; /* by the address of the entry's bytes */
	unsigned depth;   /* of arrays within arrays */
};

/* The type of a variable, a member, or what a type is made from. NULL for void. */
struct type *outline_of(struct outlines *outlines, const struct die *holder);
