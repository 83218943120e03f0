/* Which unit of a file has an address or an entry. */
#pragma once

#include "symbolize/dwarf/unit.h"

/* The unit that covers the address, or NULL. */
struct unit *directory_unit(struct debug_file *file, uint64_t address);

/* Where the unit that covers the address begins in .debug_info, as far as is known without reading that; or 0. */
uint64_t directory_guess(struct debug_file *file, uint64_t address);

/* The unit that holds an offset of .debug_info, or NULL. */
struct unit *directory_unit_around(struct debug_file *file, uint64_t offset);
