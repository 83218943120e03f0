/* Finding the lists of registered code that a module keeps in its data. */
#pragma once

#include "runtime/jit/registry.h"

/* Adds whatever lists the module has. Its debug file is consulted only if `thorough`. */
void lists_read(struct registry *registry, struct module *module, bool thorough);
