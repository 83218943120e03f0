/* The few instructions that tell why a process died, and that the decoder's effects cannot express. */
#pragma once

#include "arch/decoder.h"

enum {
	IDIOM_ARGUMENTS = 4
};

enum trap_kind {
	TRAP_NONE,
	TRAP_CHECK,          /* it stops the program, and holds the number of the compiler's check that failed */
	TRAP_RETURN_SIGNED,  /* it authenticates the return address */
	TRAP_POINTER_SIGNED, /* or another pointer */
	TRAP_RETURN_AS_JUMP, /* the return that ends a retpoline */
};

struct trap {
	enum trap_kind kind;
	unsigned check;
};

/* Each function is optional. */
struct idioms {
	/* What the instruction at the pc is, beyond what the decoder says. */
	struct trap (*trap_at)(struct process *process, uint64_t pc);

	/* The divisor of the integer division at the pc, where a quotient that is too large faults as well. */
	bool (*divisor)(struct process *process, const struct registers *registers,
			const struct instruction_details *details, uint64_t *value);

	/* Whether the instruction sets a register to an address that is relative to its own. With it come the
	 * registers of a function's first arguments and of its result. */
	bool (*loads_address)(const struct encoded *code, unsigned *number, uint64_t *address);
	uint8_t arguments[IDIOM_ARGUMENTS], result;
};

extern const struct idioms idioms_x86_64, idioms_i386, idioms_aarch64;
