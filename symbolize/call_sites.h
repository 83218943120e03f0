/* What DWARF says about the calls that a function makes. Addresses are those of the process. */
#pragma once

#include "process/process.h"

struct tail_site {
	uint64_t pc;
	bool exact_pc; /* pc is the instruction's own address, and not the one behind it */
};

struct function_range {
	uint64_t start, end;
};

struct function_calls {
	VEC(struct function_range) ranges; /* of its code, cold parts too; at least one */
	VEC(struct tail_site) tail_calls;
	bool promises_all; /* DWARF says that it makes no other tail call */
	/* Its compiler keeps that promise. clang leaves out jumps through memory and to its built-in functions. */
	bool is_reliable;
};

/* Reads the function that holds the address. False if DWARF does not describe it. */
bool call_sites_read(struct process *process, uint64_t address, struct function_calls *calls);

struct call_target {
	const char *function, *symbol;
};

/* The function that the source calls by the instruction before the return address. False if DWARF does not say. */
bool call_sites_target(struct process *process, uint64_t return_address, struct call_target *target);
