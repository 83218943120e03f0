#include "runtime/jit/ranges.h"

void ranges_add(struct arena *arena, struct ranges *ranges, struct range range)
{
	if (range.start >= range.end)
		return;
	vec_push(arena, &ranges->all, range);
	ranges->sorted = false;
}

static void sort(struct ranges *ranges)
{
	uint64_t reach = 0;

	vec_sort(&ranges->all, compare_keys);
	vec_each (range, &ranges->all)
		range->reach = reach = max_u64(reach, range->end);
	ranges->sorted = true;
}

const struct range *ranges_find(struct ranges *ranges, uint64_t address, const struct range *after)
{
	const struct range *best = NULL;

	if (!ranges->sorted)
		sort(ranges);
	for (size_t i = vec_count_up_to(&ranges->all, address); i && ranges->all.at[i - 1].reach > address; i--) {
		const struct range *range = &ranges->all.at[i - 1];
		if (address < range->end && (!after || range->rank < after->rank) &&
		    (!best || range->rank > best->rank))
			best = range;
	}
	return best;
}
