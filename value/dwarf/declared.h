/* From a variable's entry in DWARF to its value. */
#pragma once

#include "value/dwarf/location.h"
#include "value/dwarf/types.h"
#include "value/value.h"

/* The module's types, opened once. NULL for no module, and for one without DWARF. */
struct scope *declared_scope(struct variables *variables, struct module *module);

/* The entry and the storage must live as long as the value. */
struct value declared_value(const struct location_frame *frame, Dwarf_Die *variable, struct storage *storage);
