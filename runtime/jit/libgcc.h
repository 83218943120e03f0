/* The .eh_frame sections that were given to libgcc's __register_frame() and its relatives.
 * Up to GCC 12 it keeps them in two lists, and from GCC 13 on in a B-tree. */
#pragma once

#include "runtime/jit/registry.h"

/* Adds the list or tree that the pointer leads to. Any other pointer does nothing, so that every word of a stripped
 * library's data can be tried. */
void libgcc_read(struct registry *registry, uint64_t pointer);
