/* DWARF's types. */
#pragma once

#include "process/process.h"

#include <elfutils/libdw.h>

/* The type of a variable, member or other type, without typedefs and qualifiers. False for void or a broken type. */
bool die_type_of(Dwarf_Die *die, Dwarf_Die *type);

/* The size in bytes of a type from type_of(), or 0 if it is not constant or not known. */
uint64_t die_type_size(Dwarf_Die *type);

/* The DW_ATE_ constant of a base type, or of the one beneath an enumeration; otherwise 0. */
unsigned die_type_encoding(Dwarf_Die *type);

/* The type of a variable as a C programmer writes it, or NULL. */
const char *die_type_name_of(struct arena *arena, Dwarf_Die *die);

/* The same with the namespaces around each name. */
const char *die_type_full_name_of(struct process *process, Dwarf_Die *die);

/* Adds to `offset` where a member lies in its structure, in bits. `bit_width` becomes 0 unless it is a bit field.
 * False if an expression has to tell, as for a virtual base class. */
bool die_type_place_member(Dwarf_Die *member, uint64_t type_size, bool big_endian, uint64_t *offset,
			   unsigned *bit_width);
