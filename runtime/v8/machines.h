/* The registers that V8's code uses, on each architecture. */
#pragma once

#include "process/process.h"

struct v8_machine {
	uint16_t elf_machine;
	uint8_t fp;
	uint8_t bytecode, bytecode_offset; /* the interpreter's */

	/* Whether code that has no frame at pc keeps its return address in a register, and in which. */
	bool (*returns_through)(struct process *process, uint64_t pc, unsigned *number);
};

/* NULL for an architecture that is not described. */
const struct v8_machine *v8_machine_of(const struct process *process);
