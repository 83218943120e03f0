/* Ranges of addresses, sorted for lookup. They may overlap. */
#pragma once

#include "base/vec.h"

struct indexed_range {
	uint64_t start, end;
	uint64_t offset; /* of the unit or entry that has it */
};

/* All zeros is an empty index. */
struct range_index {
	struct indexed_range *at;
	size_t count, room;
};

/* Linkers leave the code that they discard at address 0, or at 1 where a 0 would end a list. Those that use the
 * highest addresses for it make the range wrap around. */
static inline bool range_is_real(uint64_t start, uint64_t end)
{
	return start > 1 && start < end;
}

/* Of the ranges that hold the address, the one that starts last; or NULL. The index must be sorted by key. */
static inline const struct indexed_range *range_index_find(const struct range_index *index, uint64_t address)
{
	enum {
		MAX_INNER_RANGES = 64
	};
	size_t below = vec_count_up_to(index, address);

	for (size_t back = 1; back <= below && back <= MAX_INNER_RANGES; back++)
		if (address < index->at[below - back].end)
			return &index->at[below - back];
	return NULL;
}
