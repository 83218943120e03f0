/* A variable's value as text, in the manner of a C debugger. */
#pragma once

#include "value/plain/printer.h"

enum {
	PRINT_MAX_TEXT = PRINTER_MAX_TEXT + sizeof "..."
};

/* NULL if no part of the value is known. The result lasts as long as `text`. */
const char *print_variable(const struct location_frame *frame, Dwarf_Die *variable, char text[PRINT_MAX_TEXT]);
