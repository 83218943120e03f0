/* A split unit in libdw. libdw joins one to its skeleton only if it has looked for the file itself, outside any
 * sysroot, and before 0.191 not in a package. So it gets the unit as an ordinary one, in an image in memory. */
#pragma once

#include "symbolize/dwarf/libdw_elf.h"

/* The unit's first entry. */
bool libdw_split_unit(struct unit *unit, Dwarf_Die *root);
