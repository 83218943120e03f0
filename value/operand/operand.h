/* The access that faulted, in the source's terms. It follows the address's register back through the instructions
 * before the fault to a variable, and forward again through the types. What the core can check, it checks. */
#pragma once

#include "value/activation.h"

/* What is not proven is NULL. */
struct operand {
	const char *text;    /* order->customer->home->zip */
	const char *pointer; /* order->customer->home */
	bool has_number;     /* of the pointer, or without a name for it of the register that holds the address */
	uint64_t number;
};

/* The frame must stand at the faulting instruction. `address` is the fault's, or NULL if the kernel gave none.
 * Without `with_names`, no DWARF is read. */
struct operand operand_find(struct process *process, const struct activation *activation, const uint64_t *address,
			    bool with_names);
