#include "base/vec.h"

#include "test/support/check.h"

#include <string.h>

struct pair {
	uint64_t key, place;
};

static int compare_pairs(const void *left, const void *right)
{
	int order = compare_keys(left, right);

	return order ? order : compare_u64(((const struct pair *)left)->place, ((const struct pair *)right)->place);
}

TEST(sorting_by_key_is_a_stable_qsort)
{
	static const uint64_t masks[] = {0, 0x7, 0xff00, 0xf0000000000000f0, UINT64_MAX};
	uint64_t seed = 1;

	for (size_t round = 0; round < 100; round++) {
		size_t count = 1 + round * 3;
		struct pair *pairs = arena_array(arena, count, struct pair);
		for (size_t i = 0; i < count; i++)
			pairs[i] = (struct pair){check_random(&seed) & masks[round % COUNT_OF(masks)], i};
		struct pair *expected = arena_copy(arena, pairs, count * sizeof *pairs);
		qsort(expected, count, sizeof *pairs, compare_pairs);
		sort_by_key(arena, pairs, count, sizeof *pairs);
		CHECK(memcmp(pairs, expected, count * sizeof *pairs) == 0);
	}
}
