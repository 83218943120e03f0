/* The ELF objects that code generators hand to debuggers through __jit_debug_descriptor. */
#pragma once

#include "runtime/jit/registry.h"

/* Adds the objects of the descriptor at the address. */
void gdb_read(struct registry *registry, uint64_t descriptor);
