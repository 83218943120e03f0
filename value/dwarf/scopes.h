/* What DWARF declares at one address, worked out once for all frames that stand there. */
#pragma once

#include "value/activation.h"

#include <elfutils/libdw.h>

enum {
	SCOPES_MAX_VARIABLES = 1000 /* of one function at one address */
};

struct declaration {
	uint64_t order;
	Dwarf_Die die;
	const char *name, *type;
	bool is_argument;
};

/* A function or an inlined call, with its blocks. */
struct level {
	VEC(struct declaration) declarations;
};

struct scopes {
	uint64_t bias;
	uint64_t address; /* without the bias */
	Dwarf_Die function;
	bool in_prologue;
	bool has_call; /* the frame stands at a call that DWARF describes */
	Dwarf_Die call;
	VEC(struct level) levels; /* by inline depth; none if DWARF does not describe the address */
};

struct variables {
	struct process *process;
	struct map scopes[2]; /* by pc, for each value of exact_pc */
};

struct scopes *scopes_of(struct variables *variables, const struct activation *activation);
