/* Passes over the symbols that cover none of some addresses. That is most of the work for a report of names. */
#pragma once

#include "elf/symbol_table.h"

enum {
	SIEVE_MAX_SLICES = 4096
};

/* The span of the addresses, in slices of one size. */
struct sieve {
	const uint64_t *addresses;
	size_t count, slices;
	unsigned shift;
	uint32_t before[SIEVE_MAX_SLICES + 1]; /* how many addresses lie before each slice, and before the end */
	/* Whether a slice or the next has an address. It begins one slice earlier, and ends with one for all else. */
	bool is_near[SIEVE_MAX_SLICES + 2];
};

/* The addresses ascend. There is one at least, and no more than a core can have frames. */
void sieve_init(struct sieve *sieve, const uint64_t *addresses, size_t count);

/* The first entry from `index` on that may cover one of them, or the table's count. */
size_t sieve_next(const struct sieve *sieve, const struct symbol_table *table, uint64_t bias, size_t index);
