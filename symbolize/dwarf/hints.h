/* What .gdb_index and .debug_names say of where to look. They may be partial or wrong, so each answer must be checked,
 * and a search that it does not end goes on without them. */
#pragma once

#include "symbolize/dwarf/file.h"

enum {
	HINTS_MAX_UNITS = 16
};

/* Offsets in .debug_info. */
struct hinted_units {
	uint64_t at[HINTS_MAX_UNITS];
	size_t count;
};

/* The first few units that are said to define the name, ascending. */
struct hinted_units hints_units(struct debug_file *file, const char *name);

/* The ranges of units. */
struct range_index *hints_ranges(struct debug_file *file);
