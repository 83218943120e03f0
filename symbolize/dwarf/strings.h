/* The strings of .debug_str. */
#pragma once

#include "symbolize/dwarf/file.h"

/* The string at the offset, or NULL. */
const char *strings_at(struct debug_file *file, uint64_t offset);
