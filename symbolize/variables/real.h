/* Floating-point numbers in the formats of every target. */
#pragma once

#include "core/machine.h"

enum {
	REAL_MAX_SIZE = 16,
	REAL_TEXT_SIZE = 48,
};

/* Between a number and the bits of a float or a double, as `size` says. */
double real_from_bits(uint64_t bits, size_t size);
uint64_t real_to_bits(double real, size_t size);

/* Writes the number that the bytes hold, for a type of that name. False for a format that is not known. */
bool real_text(const struct machine *machine, const char *type_name, struct bytes bytes, char text[REAL_TEXT_SIZE]);
