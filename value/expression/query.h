/* The value of an expression in C's syntax. Nothing is executed, and nothing is changed. */
#pragma once

#include "value/pretty/pretty.h"

/* Where names are looked up. */
struct query_place {
	const struct activations *stack;
	bool has_frame;
	size_t index, inline_depth;
	bool wants_frame_registers; /* rather than the thread's */
};

struct query_answer {
	struct pretty pretty;
	size_t error_at; /* with an error: where in the expression the part begins that has no value */
};

/* Unlike variables_open(), it searches as far as it takes for a type. */
struct variables *query_open(struct process *process);

struct query_answer query_answer(struct variables *variables, const struct query_place *place, const char *expression);
