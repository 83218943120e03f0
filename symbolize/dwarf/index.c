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

void range_index_sort(struct arena *arena, struct range_index *index)
{
	if (index->searches <= SEARCHES_BEFORE_SORTING)
		vec_sort_by_key(arena, index);
	index->searches = SEARCHES_BEFORE_SORTING + 1;
}

const struct indexed_range *range_search(const struct indexed_range *sorted, size_t count, uint64_t address,
					 bool (*fetch)(void *context, size_t index), void *context)
{
	size_t below = 0;

	while (below < count) {
		size_t middle = below + (count - below) / 2;
		if (fetch && !fetch(context, middle))
			return NULL;
		if (sorted[middle].start <= address)
			below = middle + 1;
		else
			count = middle;
	}
	for (size_t back = 1; back <= below && back <= MAX_INNER_RANGES && (!fetch || fetch(context, below - back));
	     back++)
		if (address < sorted[below - back].end)
			return &sorted[below - back];
	return NULL;
}

const struct indexed_range *range_index_find(struct arena *arena, struct range_index *index, uint64_t address)
{
	if (index->searches < SEARCHES_BEFORE_SORTING) {
		index->searches++;
		return search_all(index, address);
	}
	range_index_sort(arena, index);
	return range_search(index->at, index->count, address, NULL, NULL);
}
