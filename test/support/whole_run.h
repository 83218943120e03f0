/* All that corewalk does with one core, in this process and with every detail asked for. */
#pragma once

#include "process/process.h"

struct whole_run {
	struct bytes core;
	struct bytes binary; /* stands for the operand; no other file can be opened */
	bool reported;       /* the result */
};

/* Writes the report in each format to /dev/null. False if memory ran out. */
bool whole_run(struct whole_run *run);
