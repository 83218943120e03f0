/* Reading the header and the first entry of a unit. */
#pragma once

#include "symbolize/dwarf/file.h"

/* The unit that begins at the offset in .debug_info, or NULL if it is damaged. `parts` is NULL outside a package. */
struct unit *unit_at(struct debug_file *file, uint64_t offset, const struct package_part *parts);
