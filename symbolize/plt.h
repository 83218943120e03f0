/* Names for the stubs through which a module calls others. */
#pragma once

#include "core/core.h"

/* "NAME@plt" for an address of the process within a stub, or NULL. */
const char *plt_name(struct core *core, struct module *module, uint64_t address);
