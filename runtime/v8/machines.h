/* The registers that V8's code uses, on each architecture. */
#pragma once

#include "process/process.h"

struct v8_machine {
	uint16_t elf_machine;
	uint8_t fp;
	uint8_t bytecode, bytecode_offset; /* the interpreter's */
};

/* NULL for an architecture that is not described. */
const struct v8_machine *v8_machine_of(const struct process *process);
