#include "runtime/jit/ranges.h"

void ranges_add(struct arena *arena, struct ranges *ranges, struct range range)
{
	if (range.start >= range.end)
		return;
	vec_push(arena, &ranges->all, range);
	ranges->sorted = false;
}

static uint64_t set_reach(struct range *ranges, size_t count)
{
	if (!count)
		return 0;
	struct range *root = &ranges[count / 2];
	root->reach = max_u64(root->end, max_u64(set_reach(ranges, count / 2), set_reach(root + 1, (count - 1) / 2)));
	return root->reach;
}

struct query {
	uint64_t address;
	const struct range *after, *best;
};

static void search(const struct range *ranges, size_t count, struct query *query)
{
	if (!count || ranges[count / 2].reach <= query->address)
		return;
	const struct range *root = &ranges[count / 2];
	search(ranges, count / 2, query);
	if (root->start > query->address)
		return;
	if (query->address < root->end && (!query->after || root->rank < query->after->rank) &&
	    (!query->best || root->rank > query->best->rank))
		query->best = root;
	search(root + 1, (count - 1) / 2, query);
}

const struct range *ranges_find(struct ranges *ranges, uint64_t address, const struct range *after)
{
	struct query query = {.address = address, .after = after};

	if (!ranges->sorted) {
		vec_sort(&ranges->all, compare_keys);
		set_reach(ranges->all.at, ranges->all.count);
		ranges->sorted = true;
	}
	search(ranges->all.at, ranges->all.count, &query);
	return query.best;
}
