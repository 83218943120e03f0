/* The arguments and local variables of a stack's frames, as text. */
#pragma once

#include "value/activation.h"

struct variable {
	const char *name;
	const char *type;   /* or NULL */
	const char *value;  /* NULL if it is optimized out, or lies in a register that is not known */
	const char *pretty; /* as people read it; NULL in the same case */
};

/* The variable's `value` and `pretty` last only for the call. */
typedef void variable_visitor(void *context, const struct variable *variable);

/* Keeps what it learns about each address. The core's architecture must be known. */
struct variables *variables_open(struct process *process);

/* Visits the arguments in their order, or the locals with the innermost block's first. `inline_depth` is 0 for the
 * frame's own function, 1 for the call that is inlined into it there, and so on. Frames with the same pc and exact_pc
 * have the same variables. */
void variables_each(struct variables *variables, const struct activations *stack, size_t index, size_t inline_depth,
		    bool arguments, variable_visitor *visit, void *context);
