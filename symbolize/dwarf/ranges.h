/* The addresses that an entry covers, and indexes of them. */
#pragma once

#include "symbolize/dwarf/die.h"

/* Loops over an entry's ranges: for (struct die_ranges each = ranges_of(die); ranges_next(&each);) */
struct die_ranges {
	uint64_t start, end; /* the current one */
	struct unit *unit;
	bool single; /* start and end are the only range, and it is still to come */
	uint64_t base;
	struct reader list;
	/* If set, `list` is a window into this section, so that not all of it has to be inflated. */
	struct debug_section *section;
	uint64_t window_at;
};
struct die_ranges ranges_of(const struct die *die);

/* Leaves out ranges that are empty, and those of code that the linker discarded. */
bool ranges_next(struct die_ranges *ranges);

bool ranges_cover(const struct die *die, uint64_t address);

/* The expression that a variable's location has at the address, in a list or for all addresses; or none. */
struct bytes ranges_expression_at(const struct attribute *location, uint64_t address);

/* Adds an entry's ranges to an index, each for the entry or unit at `offset`. */
void ranges_index(struct range_index *index, const struct die *die, uint64_t offset);

/* The .debug_ranges of a unit before DWARF 5, from where its offsets count. */
struct bytes ranges_old_section(const struct unit *unit);
