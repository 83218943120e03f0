/* The backing store: the memory that holds the stacked registers, r32 and up, of all frames. It grows upwards.
 * Every 64th word is no register, but collects the NaT bits of the 63 before it. */
#pragma once

#include "arch/ia64/value.h"

/* When a thread moves to another store, the registers that it had not yet written to the old one go with it. They keep
 * their addresses here, and are read from the new one. */
struct ia64_store {
	uint64_t top;           /* the registers below this were written here */
	struct ia64_value rnat; /* the NaT bits of the last of them, whose collection was not written */

	uint64_t end;                  /* those from `top` to here went to `next`, */
	uint64_t end_in_next;          /* where they end at this address */
	const struct ia64_store *next; /* NULL for the store that the thread was on at last */
};

/* The address of the register that is `count` registers after the one at the address. `count` may be negative. */
uint64_t ia64_store_skip(uint64_t address, int64_t count);

/* How many registers lie from `start` up to `end`. */
int64_t ia64_store_count(uint64_t start, uint64_t end);

struct ia64_value ia64_store_read(struct process *process, const struct ia64_store *store, uint64_t address);
