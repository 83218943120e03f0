/* Floating-point numbers in the formats of every target, and integers that the host may lack. */
#pragma once

#include "process/machine.h"

enum {
	REAL_MAX_SIZE = 16,
	REAL_TEXT_SIZE = 48,
};

/* Writes the number that the bytes hold, for a type of that name. False for a format that is not known. */
bool real_text(const struct machine *machine, const char *type_name, struct bytes bytes, char text[REAL_TEXT_SIZE]);

/* Returns the digits of a number of 128 bits, which lie within `text`. */
const char *real_wide_integer(uint64_t high, uint64_t low, bool is_signed, char text[REAL_TEXT_SIZE]);
