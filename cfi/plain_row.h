/* The form of row that nearly every frame has, laid out for a walk that applies millions of them: the CFA is a register
 * plus an offset, and every rule, the return address's among them, reads a slot a little below it. */
#pragma once

#include "cfi/row.h"

enum {
	/* Slots are read so many at a time, since a loop that ends at another count in each frame is mispredicted. */
	PLAIN_GROUP_SIZE = 4,
	PLAIN_MAX_SLOTS = 4 * PLAIN_GROUP_SIZE,
};

struct plain_slot {
	uint16_t column, depth; /* the register, and how far below the CFA it is saved */
};

/* All zeros is a row that is not plain. It speaks only of the first 64 registers, and each set has a bit for those. */
struct plain_row {
	int32_t cfa_offset;
	uint8_t cfa_base;
	uint8_t count;
	uint16_t depth;                           /* of the lowest slot */
	uint64_t restored;                        /* sp, and those with a slot */
	uint64_t kept;                            /* all that may be known in the caller */
	struct plain_slot slots[PLAIN_MAX_SLOTS]; /* the return address's comes first, and fills up the last group */
};

struct plain_row plain_row_of(const struct machine *machine, const struct row *row);
