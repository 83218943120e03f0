/* Names for the stubs through which a module calls others. */
#pragma once

#include "process/process.h"

/* "NAME@plt" for an address of the process within a stub, or NULL. */
const char *plt_name(struct process *process, struct module *module, uint64_t address);
