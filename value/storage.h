/* Where the bits of a variable are. An optimizer may spread them over registers, memory and constants. */
#pragma once

#include "process/process.h"

enum {
	STORAGE_MAX_PIECES = 32
};

enum piece_kind {
	PIECE_LOST,
	PIECE_MEMORY,    /* at the address `number` */
	PIECE_NUMBER,    /* the low bits of `number`, which has `width` bits */
	PIECE_SINGLE,    /* the same, of a float that a register held as a double; as anything else it is lost */
	PIECE_BYTES,     /* a constant, in the target's byte order */
	PIECE_SYNTHETIC, /* a pointer to something that has no address */
};

struct piece {
	enum piece_kind kind;
	unsigned width;
	uint64_t size, skip; /* in bits: how many it gives, and how many of its source come before those */
	uint64_t number;
	struct bytes bytes;
};

/* The pieces follow each other as the object would lie in memory. What comes after the last is lost. */
struct storage {
	size_t count;
	struct piece pieces[STORAGE_MAX_PIECES];
};

enum storage_state {
	STORAGE_KNOWN,
	STORAGE_LOST,
	STORAGE_UNREADABLE, /* it lies in memory that the core lacks */
	STORAGE_SYNTHETIC,
};

/* An object of any size in memory. */
void storage_in_memory(struct storage *storage, uint64_t address);

/* The number in `size` bits, 1 to 64, which begin `offset` bits into the object. `is_real` says that they are part
 * of a floating-point number. */
enum storage_state storage_read(struct process *process, const struct storage *storage, uint64_t offset, unsigned size,
				bool is_real, uint64_t *number);
