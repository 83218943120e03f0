/* A module's DWARF in libdw: its units by address, and the scopes within them. Addresses are without the bias. */
#pragma once

#include "process/process.h"

#include <elfutils/libdw.h>

enum {
	UNITS_MAX_HINTED = 16,
	UNITS_MAX_DEPTH = 128
};

/* NULL if the module has no DWARF. All its sections are inflated for this. Never ask libdw for a skeleton's other
 * half, as the last argument of dwarf_get_units() does: it would open the file by itself. */
Dwarf *units_dwarf(struct process *process, struct module *module);

/* The entry that our own reader has found. */
struct die;
bool units_entry(const struct die *die, Dwarf_Die *entry);

/* The unit that holds the code at the address. A split one has a Dwarf of its own, without a line table. */
bool units_find(struct process *process, struct module *module, uint64_t address, Dwarf_Die *unit);

/* The other half of a skeleton. */
bool units_split(struct process *process, struct module *module, Dwarf_Die *skeleton, Dwarf_Die *unit);

/* As units_find() and then units_scopes(), through an index of the unit's functions. */
size_t units_scopes_at(struct process *process, struct module *module, uint64_t address, Dwarf_Die *unit,
		       Dwarf_Die scopes[UNITS_MAX_DEPTH]);

/* The function that holds the address, then the blocks and inlined calls that do, outermost first.
 * Returns how many there are. */
size_t units_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die scopes[UNITS_MAX_DEPTH]);

/* The units that the module's indexes give for the name, and how many. Others may have it too, and these may not. */
size_t units_hinted(struct process *process, struct module *module, const char *name,
		    Dwarf_Die units[UNITS_MAX_HINTED]);
