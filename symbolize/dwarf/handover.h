/* Hands sections to libdw, which reads variables and types. It gets them in memory and inflated, so that it neither
 * opens a file nor needs to know zstd, packages or the cache. */
#pragma once

#include "symbolize/dwarf/unit.h"

#include <elfutils/libdw.h>

/* The whole file, with the one that dwz moved its shared entries to. NULL if libdw refuses it. */
Dwarf *handover_file(struct debug_file *file);

/* The unit's first entry. A split unit gets a Dwarf of its own, in which it needs no skeleton. */
bool handover_unit(struct unit *unit, Dwarf_Die *root);
