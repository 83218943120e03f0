/* All that is known about stepping from one address, worked out once for all threads. */
#pragma once

#include "unwind/tables.h"

struct recipe {
	bool is_code;
	bool behind_call;                    /* a return address can be here, as far as the code can be read */
	const struct trampoline *trampoline; /* if the address is in one */
	struct table_row tables;
};

const struct recipe *recipe_for(struct walker *walker, const struct registers *registers);
