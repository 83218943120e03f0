/* A module's DWARF, from whichever files have it. Addresses are without the module's bias. */
#pragma once

#include "core/core.h"
#include "symbolize/dwarf/unit.h"

/* The module's binary or its debug file; NULL if neither has DWARF. */
struct debug_file *debug_info_file(struct core *core, struct module *module);

/* The unit that covers the address, or NULL. */
struct unit *debug_info_unit(struct core *core, struct module *module, uint64_t address);

/* Says that an address of the process will be looked up. Saying so for all before the first saves inflating twice. */
void debug_info_expect(struct core *core, uint64_t address);
