/* A module's unwind table, PT_IA_64_UNWIND, and the info blocks that it points to. */
#pragma once

#include "process/process.h"

enum {
	IA64_LIMIT_DESCRIPTORS = 256 << 10 /* the bytes of one procedure's */
};

struct ia64_procedure {
	bool listed; /* the table has an entry for it; otherwise it is a leaf, and the rest is zero */
	uint64_t start;
	struct bytes descriptors;
};

/* Finds the procedure that holds the address. Returns NULL, or why the table cannot tell. */
const char *ia64_find_procedure(struct process *process, uint64_t address, struct ia64_procedure *procedure);
