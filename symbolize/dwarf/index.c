#include "symbolize/dwarf/index.h"

enum {
	SEARCHES_BEFORE_SORTING = 16, /* most units have one frame, and most libraries a few */
	MAX_INNER_RANGES = 64,
};

static const struct indexed_range *search_all(const struct range_index *index, uint64_t address)
{
	const struct indexed_range *found = NULL;

	vec_each (range, index)
		if (address - range->start < range->end - range->start && (!found || range->start >= found->start))
			found = range;
	return found;
}

const struct indexed_range *range_index_find(struct arena *arena, struct range_index *index, uint64_t address)
{
	if (index->searches <= SEARCHES_BEFORE_SORTING) {
		if (index->searches++ < SEARCHES_BEFORE_SORTING)
			return search_all(index, address);
		vec_sort_by_key(arena, index);
	}
	size_t below = vec_count_up_to(index, address);
	for (size_t back = 1; back <= below && back <= MAX_INNER_RANGES; back++)
		if (address < index->at[below - back].end)
			return &index->at[below - back];
	return NULL;
}
