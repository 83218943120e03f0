/* The text of values that have no parts. */
#pragma once

#include "value/plain/printer.h"

/* An object of a base type, an enumeration or a pointer. */
void scalar_print(struct printer *printer, struct object *object);

/* Whether the type is one byte of text. */
bool scalar_is_character(Dwarf_Die *type);
