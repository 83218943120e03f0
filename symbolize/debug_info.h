/* A module's DWARF, from whichever files have it. Addresses are without the module's bias. */
#pragma once

#include "process/process.h"
#include "symbolize/dwarf/unit.h"

/* The module's binary or its debug file; NULL if neither has DWARF. */
struct debug_file *debug_info_file(struct process *process, struct module *module);

/* The unit that covers the address, or NULL. */
struct unit *debug_info_unit(struct process *process, struct module *module, uint64_t address);

/* Says that an address of the process will be looked up, for its lines and functions at least. */
void debug_info_expect(struct process *process, uint64_t address, bool with_variables);

/* Starts to inflate what those lookups need, where that is much. */
void debug_info_inflate_ahead(struct process *process);

/* Has it begin on the DWARF of the module at the address, if that is large, before it is known how far it must go. */
void debug_info_begin_inflating(struct process *process, uint64_t address);
