/* The function and the inlined calls at an address, and their names. */
#pragma once

#include "symbolize/dwarf/die.h"

#include <stdatomic.h>

struct function_index {
	struct range_index ranges;
	struct die_landmarks landmarks;
};

/* A unit's index of functions that another thread may make. That one leaves it alone once it is ready. */
struct index_offer {
	struct function_index functions;
	atomic_bool ready, too_late;
};

/* Fills an empty index. Functions stand in namespaces. Those of local classes stand anywhere, which takes a `thorough`
 * search. */
void functions_index(struct unit *unit, bool thorough, struct function_index *index);

/* The function that holds the address, in a unit that covers it or in that unit's split half. */
bool functions_find(struct unit *unit, uint64_t address, struct die *function);

/* The function, and then the inlined calls that hold the address, outermost first. Returns how many there are. */
size_t functions_chain(struct unit *unit, uint64_t address, struct die chain[DIE_MAX_DEPTH]);

/* The linker's name of a function or of an inlined call, where DWARF gives one apart from the plain name; or NULL. */
const char *functions_linkage_name(const struct die *function);

/* The name with its namespaces, or NULL. `symbol` is that of a function which is not inlined, or NULL. */
const char *functions_name(const struct die *function, const char *symbol);
