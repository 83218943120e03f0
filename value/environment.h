/* The environment of the process. */
#pragma once

#include "process/process.h"

enum {
	ENVIRONMENT_MAX_VARIABLES = 1 << 16,
	ENVIRONMENT_MAX_LENGTH = 1 << 17, /* of one, as the kernel has it */
	ENVIRONMENT_MAX_SIZE = 16 << 20,
};

/* The address of the list of NAME=VALUE strings: the C library's, or else the one that the program was started with.
 * 0 if the core has neither. */
uint64_t environment_list(struct process *process);

/* Whether the address lies in the strings that the program was started with. */
bool environment_holds(struct process *process, uint64_t address);
