/* The frame in which DWARF's expressions are run. */
#pragma once

#include "value/dwarf/scopes.h"

/* Fill in the first group and call location_frame_at(). */
struct location_frame {
	struct variables *variables;
	const struct activations *stack;
	unsigned *steps; /* taken for the current variable, in all frames; LIMIT_EXPRESSION_STEPS bounds them */
	uint64_t object; /* for DW_OP_push_object_address, or 0 */

	size_t index;
	struct activation activation;
	struct scopes *scopes;
};

/* False if there is no such frame, or DWARF does not describe it. */
bool location_frame_at(struct location_frame *frame, size_t index);

/* Makes it a frame that knows only the module, which is enough for a global variable. */
void location_frame_of_module(struct location_frame *frame, struct module *module);
