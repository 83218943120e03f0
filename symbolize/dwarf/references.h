/* From one entry to another, which may lie in another unit or file. */
#pragma once

#include "symbolize/dwarf/die.h"

/* False if the value is no reference. */
bool attribute_reference(const struct attribute *attribute, struct die *die);

/* The entry's own attribute, or else that of the entries that it completes. */
bool die_inherited(const struct die *die, unsigned name, struct attribute *attribute);

/* The entry that this one completes: its abstract origin or its specification. */
bool die_origin(const struct die *die, struct die *origin);

/* The entry's own or inherited string, or NULL. */
const char *die_string(const struct die *die, unsigned name);
