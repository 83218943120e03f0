/* The readable text of values that have no parts. */
#pragma once

#include "value/pretty/sheet.h"

/* An integer, a truth value, a character, an enumeration or a floating-point number. */
void number_write(struct sheet *sheet, struct value value);

/* An address, with the variable, function or text that lies there. */
void number_write_pointer(struct sheet *sheet, struct value value);
