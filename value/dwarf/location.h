/* Where a variable is in a frame, and what the bounds of an array are there. */
#pragma once

#include "value/dwarf/location_frame.h"
#include "value/storage.h"

/* Where a variable of `size` bytes is. If that cannot be told, the value has no pieces. */
void location_of_variable(const struct location_frame *frame, Dwarf_Die *variable, uint64_t size,
			  struct storage *storage);

/* A bound of an array: a constant, an expression, or a reference to a variable. The attribute may be NULL. */
bool location_bound(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *bound);

/* The number of elements in one dimension of an array. */
bool location_count(const struct location_frame *frame, Dwarf_Die *range, uint64_t *count);
