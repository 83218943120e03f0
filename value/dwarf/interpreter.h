/* Runs DWARF's location descriptions in a frame. The operations that unwind tables have too are cfi/expression.h's. */
#pragma once

#include "value/dwarf/location_frame.h"
#include "value/storage.h"

/* Adds the pieces of an object of `size` bytes, or none if the attribute is NULL or says nothing of this address. */
void interpreter_pieces(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t size,
			struct storage *storage);

/* The number that an expression gives, or that the register holds which it names. */
bool interpreter_number(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *number);
