/* The row for an address from whichever tables describe it. */
#pragma once

#include "unwind/walker.h"

struct table_row {
	const struct row *row; /* NULL if no table gives one */
	enum method method;
	const char *damage; /* why a table that covers the address gave none */
};

struct table_row tables_find(struct walker *walker, uint64_t address, bool interrupted);
