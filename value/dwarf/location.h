/* Evaluating DWARF's location descriptions in a frame. */
#pragma once

#include "value/dwarf/scopes.h"
#include "value/storage.h"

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

/* Where a variable of `size` bytes is. If that cannot be told, the value has no pieces. */
void location_of_variable(const struct location_frame *frame, Dwarf_Die *variable, uint64_t size,
			  struct storage *storage);

/* A bound of an array: a constant, an expression, or a reference to a variable. The attribute may be NULL. */
bool location_bound(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *bound);

/* The number of elements in one dimension of an array. */
bool location_count(const struct location_frame *frame, Dwarf_Die *range, uint64_t *count);
