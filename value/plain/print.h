/* A variable's value as text, in the manner of a C debugger. */
#pragma once

#include "value/dwarf/location.h"

/* NULL if no part of the value is known. */
const char *print_variable(const struct location_frame *frame, Dwarf_Die *variable);
