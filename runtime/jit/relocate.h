/* Linking a relocatable object in place, as far as its symbols, CFI and DWARF need it. */
#pragma once

#include "elf/image.h"

/* The sections must have their addresses, and the image's bytes must be writable. Makes the symbols' values addresses,
 * and applies the relocations that only store a symbol's value. */
void relocate_object(struct image *image);
