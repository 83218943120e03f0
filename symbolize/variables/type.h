/* DWARF's types. */
#pragma once

#include "base/arena.h"

#include <elfutils/libdw.h>

/* The type of a variable, member or other type, without typedefs and qualifiers. False for void or a broken type. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);

/* The size in bytes of a type from type_of(), or 0 if it is not constant or not known. */
uint64_t type_size(Dwarf_Die *type);

/* The DW_ATE_ constant of a base type, or of the one beneath an enumeration; otherwise 0. */
unsigned type_encoding(Dwarf_Die *type);

/* The type of a variable as a C programmer writes it, or NULL. */
const char *type_name_of(struct arena *arena, Dwarf_Die *die);
