/* The functions of a real library, with the bounds that its symbols would give if it had them all, and its exception
 * landing pads. Nothing here comes from the rules of its unwind tables. */
#pragma once

#include "unwind/code.h"
#include "unwind/code_state.h"

struct known_function {
	struct bounds bounds;
	VEC(uint64_t) landing_pads;
};

struct known_part {
	struct span span;
	struct known_function *function;
};

struct known_functions {
	VEC(struct known_function *) all;
	VEC(struct known_part) parts; /* by address */
};

/* By the ranges of the FDEs; on arm, whose index runs functions together, by the symbols. */
void known_functions_read(struct known_functions *known, struct code *code, struct module *module);

const struct known_part *known_part_at(const struct known_functions *known, uint64_t address);
