/* Counts an allocator's blocks by kind: by C++ type where the first word gives one, and else by size. */
#pragma once

#include "process/process.h"
#include "report/heap.h"

enum {
	CENSUS_SMALL_SIZES = 16384,
	CENSUS_SIZE_STEP = 4, /* every size is a multiple of it */
	CENSUS_SAMPLES = 8,
	CENSUS_SIEVE_SHIFT = 16,
	CENSUS_SIEVE_SIZE = 1 << 16,
};

struct census_kind {
	uint64_t count;
	uint64_t samples[CENSUS_SAMPLES]; /* blocks from all over the heap, or 0 */
};

struct census {
	struct process *process;
	struct census_kind small[CENSUS_SMALL_SIZES / CENSUS_SIZE_STEP];
	bool may_be_module[CENSUS_SIEVE_SIZE]; /* by some bits of an address */
	struct map by_size, by_pointer;        /* the other kinds */
	VEC(struct census_entry *) entries;
	struct report_heap_kind rest; /* what the limit on kinds leaves */
};

struct census *census_open(struct process *process);

/* For census_add(). */
void census_add_slowly(struct census *census, uint64_t block, uint64_t size, uint64_t first_word);

static inline void census_tally(struct census_kind *kind, uint64_t block)
{
	uint64_t count = ++kind->count;

	if (__builtin_expect(!(count & (count - 1)), 0))
		kind->samples[__builtin_ctzll(count) % CENSUS_SAMPLES] = block;
}

/* `size` is what the program may use. */
static inline void census_add(struct census *census, uint64_t block, uint64_t size, uint64_t first_word)
{
	if (size < CENSUS_SMALL_SIZES &&
	    !census->may_be_module[first_word >> CENSUS_SIEVE_SHIFT & (CENSUS_SIEVE_SIZE - 1)])
		census_tally(&census->small[size / CENSUS_SIZE_STEP], block);
	else
		census_add_slowly(census, block, size, first_word);
}

/* Takes back small blocks without a type that have turned out to be free. Returns how many there were to take. */
uint64_t census_remove(struct census *census, uint64_t size, uint64_t count);

/* Gives the report its kinds and its count of blocks. */
void census_finish(struct census *census, struct report_heap *heap);

/* The printable text that some bytes begin with, if it has at least `least` characters; or NULL. */
const char *census_text(struct arena *arena, struct bytes bytes, size_t least);
