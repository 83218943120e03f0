/* The arguments and local variables of a stack's frames, as text. */
#pragma once

#include "core/core.h"

/* What the walk knows of one frame. */
struct activation {
	uint64_t pc;
	bool exact_pc;                     /* pc is in the frame's own instruction, and not behind a call */
	const struct registers *registers; /* NULL if none is known */
	uint64_t cfa;                      /* 0 if not known */
	struct module *object;             /* what a code generator registered for the code, or NULL */
};

/* One thread's frames, innermost first. */
struct activations {
	void *context;
	/* False past the last frame. */
	bool (*get)(void *context, size_t index, struct activation *activation);
	/* Whether the frame's function was entered by the next frame's call and by no tail call since.
	 * `target` is where that call went if it is indirect, or 0. */
	bool (*is_called_by_next)(void *context, size_t index, uint64_t target);
};

struct variable {
	const char *name;
	const char *type;  /* or NULL */
	const char *value; /* NULL if it is optimized out, or lies in a register that is not known */
};

struct variable_list {
	struct variable *at;
	size_t count;
};

/* Keeps what it learns about each address. The core's architecture must be known. */
struct variables *variables_open(struct core *core);

/* The arguments in their order, or the locals with the innermost block's first. `inline_depth` is 0 for the frame's
 * own function, 1 for the call that is inlined into it there, and so on. */
struct variable_list variables_of(struct variables *variables, const struct activations *stack, size_t index,
				  size_t inline_depth, bool arguments);
