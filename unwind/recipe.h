/* All that is known about stepping from one address, worked out once for all threads. */
#pragma once

#include "cfi/plain_row.h"
#include "unwind/tables.h"

struct recipe {
	bool is_code;
	bool behind_call; /* a return address can be here, as far as the code can be read */
	bool is_ordinary; /* it is behind a call, and its frames need nothing but their pc and sp */
	/* CFI's row, if the address is ordinary, and the row is plain and all that there is to know. With it, most
	 * steps touch only the start of the recipe. */
	struct plain_row plain_row;
	const struct trampoline *trampoline; /* if the address is in one */
	struct table_row tables;
};

const struct recipe *recipe_for(struct walker *walker, const struct registers *registers);
