/* Ranges of addresses, for lookup. They may overlap. */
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
	unsigned searches; /* past a few, the ranges are sorted, and none may be added */
};

/* Linkers leave the code that they discard at address 0, or at 1 where a 0 would end a list. Those that use the
 * highest addresses for it make the range wrap around. */
static inline bool range_is_real(uint64_t start, uint64_t end)
{
	return start > 1 && start < end;
}

/* Of the ranges that hold the address, the one that starts last; or NULL. It is valid until the next search. */
const struct indexed_range *range_index_find(struct arena *arena, struct range_index *index, uint64_t address);

/* Sorts the ranges now. */
void range_index_sort(struct arena *arena, struct range_index *index);

/* The same search in sorted ranges. Unless it is NULL, fetch() is called before each one is read, and ends the search
 * with false. */
const struct indexed_range *range_search(const struct indexed_range *sorted, size_t count, uint64_t address,
					 bool (*fetch)(void *context, size_t index), void *context);
