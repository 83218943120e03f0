/* The table of source positions in a code object, in the form that CPython has since 3.11. */
#pragma once

#include "base/reader.h"

/* The line of the instruction with this index, or 0 if it has none. */
uint32_t python_line(struct bytes table, uint32_t first_line, uint64_t instruction);
