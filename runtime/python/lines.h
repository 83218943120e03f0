/* The table of source lines in a code object, in each of its three forms. */
#pragma once

#include "base/reader.h"

enum {
	PYTHON_INSTRUCTION_SIZE = 2
};

/* The line of the instruction with this index in Python 3.`minor`, or 0 if it has none. */
uint32_t python_line(unsigned minor, struct bytes table, uint32_t first_line, uint64_t instruction);
