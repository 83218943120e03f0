#include "base/arena.h"

#include "test/support/check.h"

#include <stdalign.h>
#include <string.h>

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
	return !size || (*bytes == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Together they take several of the small blocks and of the large ones. */
TEST(objects_of_all_sizes_are_aligned_and_apart)
{
	enum {
		COUNT = 1000
	};
	uint8_t *objects[COUNT];
	size_t sizes[COUNT];
	uint64_t seed = 1;

	for (size_t i = 0; i < COUNT; i++) {
		sizes[i] = (size_t)(check_random(&seed) % (i % 4 ? 100 : 100000));
		objects[i] = i % 3 ? arena_alloc(arena, 1, sizes[i]) : arena_try(arena, sizes[i]);
		CHECK(objects[i] && (uintptr_t)objects[i] % alignof(max_align_t) == 0);
		CHECK(i % 3 == 0 || is_filled(objects[i], sizes[i], 0));
		memset(objects[i], (uint8_t)i, sizes[i]);
	}
	for (size_t i = 0; i < COUNT; i++)
		CHECK(is_filled(objects[i], sizes[i], (uint8_t)i));
}

TEST(a_try_that_fails_returns)
{
	CHECK(!arena_try(arena, SIZE_MAX));
}
