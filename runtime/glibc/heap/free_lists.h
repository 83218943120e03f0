/* The free blocks whose neighbours still call them used: those in a thread's tcache and in an arena's fast bins. Each
 * list has blocks of one size, linked through their first words. Since 2.32 a link is mixed with its own address. */
#pragma once

#include "runtime/glibc/heap/arenas.h"

/* A tcache is a chunk of a size between these. */
enum {
	FREE_LISTS_MIN_CACHE = 0x148,
	FREE_LISTS_MAX_CACHE = 0x310,
};

struct free_list {
	uint64_t size;  /* of each chunk */
	uint64_t count; /* of the sound ones that the walk of their run has reached */
	bool in_cache;
	uint64_t broken;       /* the block whose link leads to no such chunk, or 0 */
	bool loops;            /* it leads back into the list */
	bool meets_bad_header; /* or into a part of a run that the walk did not reach */
};

struct free_lists {
	const struct malloc_heap *heap; /* whose runs are sorted */
	uint64_t steps_left;            /* 0 once the limit has been reached */
	VEC(struct free_list) found;
	uint64_t key; /* that marks the blocks of every tcache, once it is known */

	uint64_t sought; /* a block, or 0 */
	bool has_sought;
};

/* A quick look at a chunk of this size, of whose block as much is given as is at hand. */
bool free_lists_may_be_cache(const struct malloc_heap *heap, uint64_t size, struct bytes block);

/* Adds those lists that prove to be a tcache's. */
void free_lists_add_cache(struct free_lists *lists, uint64_t block);

void free_lists_add_fast_bins(struct free_lists *lists, const struct malloc_arena *arena);

/* Whether the block bears the mark of a tcache, which malloc removes when it hands the block out again. */
bool free_lists_is_marked(struct free_lists *lists, uint64_t block);
