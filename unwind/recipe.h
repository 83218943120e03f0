/* All that is known about stepping from one address, worked out once for all threads. */
#pragma once

#include "unwind/tables.h"

struct recipe {
	bool is_code;
	bool behind_call; /* a return address can be here, as far as the code can be read */
	/* Behind a call, a copy of CFI's row if that is plain and all that there is to know; otherwise all zeros. With
	 * it, most steps touch only the start of the recipe. */
	struct row plain_row;
	const struct trampoline *trampoline; /* if the address is in one */
	struct table_row tables;
};

const struct recipe *recipe_for(struct walker *walker, const struct registers *registers);
