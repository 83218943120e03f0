/* The content of a register in some frame, or why there is none. */
#pragma once

#include "process/process.h"

enum ia64_status {
	IA64_LOST, /* a callee was free to overwrite it */
	IA64_KNOWN,
	IA64_NAT,        /* "not a thing": what a speculative load leaves in place of a fault */
	IA64_UNREADABLE, /* it is in memory that the core lacks, and `bits` is the address */
};

struct ia64_value {
	uint64_t bits;
	enum ia64_status status;
};

static inline struct ia64_value ia64_known(uint64_t bits)
{
	return (struct ia64_value){.bits = bits, .status = IA64_KNOWN};
}

static inline struct ia64_value ia64_load(struct process *process, uint64_t address)
{
	uint64_t bits;

	return memory_word(process, address, &bits) ? ia64_known(bits) : (struct ia64_value){address, IA64_UNREADABLE};
}

/* The value as a NaT, if it has that bit in a collection of NaT bits that is known. */
static inline struct ia64_value ia64_with_nat(struct ia64_value value, struct ia64_value collection, uint64_t bit)
{
	if (value.status == IA64_KNOWN && collection.status == IA64_KNOWN && collection.bits >> bit % 64 & 1)
		value.status = IA64_NAT;
	return value;
}
