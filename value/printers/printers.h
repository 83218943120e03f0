/* Choosing the printer for a value. To add a library, write its list of printers and name it in printers.c. */
#pragma once

#include "value/view.h"

/* VIEW_NONE if the value is to be shown by its members. */
struct view printers_view(struct value value);

/* Follows wrappers to what they stand for, and gives the view of that. */
struct view printers_unwrap(struct value *value);

/* A type's name without the template arguments that a library fills in: "std::vector<int>". */
const char *printers_short_name(struct arena *arena, const char *name);
