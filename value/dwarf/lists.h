/* Location lists. libdw takes an entry's length of 2^63 or more for a negative one, and then follows a wild pointer. */
#pragma once

#include "base/reader.h"
#include "value/dwarf/dw.h"

/* The expression that the attribute, which may be NULL, has for the address. Use this for dwarf_getlocation_addr(). */
bool lists_expression_at(struct encoding encoding, Dwarf_Attribute *attribute, uint64_t address, Dwarf_Op **operations,
			 size_t *count);
