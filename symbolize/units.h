/* A module's DWARF in libdw: its units by address, and the scopes within them. Addresses are without the bias. */
#pragma once

#include "core/core.h"

#include <elfutils/libdw.h>

enum {
	UNITS_MAX_DEPTH = 128
};

/* NULL if the module has no DWARF. */
Dwarf *units_dwarf(struct core *core, struct module *module);

/* The unit that holds the code at the address. */
bool units_find(struct core *core, struct module *module, uint64_t address, Dwarf_Die *unit);

/* The function that holds the address, then the blocks and inlined calls that do, outermost first.
 * Returns how many there are. */
size_t units_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die scopes[UNITS_MAX_DEPTH]);
