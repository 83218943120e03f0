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
	Dwarf_Die function;
	VEC(struct declaration) declarations;
};

/* A place in memory that the function's first run of instructions loads or stores. */
struct slot_access {
	uint64_t base; /* a register */
	int64_t offset;
	bool is_store_ahead; /* a store that the frame has not come to */
};

struct scopes {
	struct module *module;
	uint64_t bias;
	uint64_t address; /* without the bias */
	Dwarf_Die unit, function;
	bool in_prologue;
	struct register_set stale;        /* registers that no longer hold what the locations were written for */
	bool is_leaving;                  /* what remains until the frame is gone moves sp only by constants */
	bool has_stale;                   /* that has been worked out */
	VEC(struct slot_access) accesses; /* in their order */
	bool has_accesses;                /* they have been worked out */
	bool has_call;                    /* the frame stands at a call that DWARF describes */
	Dwarf_Die call;
	VEC(struct level) levels; /* by inline depth; none if DWARF does not describe the address */
};

struct variables {
	struct process *process;
	struct map scopes[2]; /* by pc, for each value of exact_pc */
	struct map modules;   /* the struct scope of each, by its address */
	struct map symbols;   /* the name of what a pointer points at, by its value */
	struct map tables;    /* what is known of each table of virtual functions, by its address */
	bool is_thrifty;      /* see index_be_thrifty() */
};

struct scopes *scopes_of(struct variables *variables, const struct activation *activation);

/* Says that a function has more than SCOPES_MAX_VARIABLES. */
void scopes_warn_of_limit(struct process *process);
