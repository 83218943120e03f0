#include "elf/packed.h"

#include "test/support/blob.h"
#include "test/support/check.h"

#include <elf.h>
#include <zlib.h>

enum {
	SIZE = 600000
};

/* Runs of noise, which deflate stores, between runs of long and of short matches. */
static uint8_t *make_contents(struct arena *arena)
{
	uint8_t *contents = arena_array(arena, SIZE, uint8_t);
	uint64_t seed = 1;

	for (size_t i = 0; i < SIZE; i++) {
		size_t run = i / 70000 % 3;
		contents[i] = (uint8_t)(run == 0 ? check_random(&seed) : run == 1 ? i / 1000 : check_random(&seed) % 3);
	}
	return contents;
}

static struct blob pack(struct arena *arena, const uint8_t *contents, int level, struct encoding encoding)
{
	struct blob section = {.arena = arena, .encoding = encoding};
	uLongf size = compressBound(SIZE);
	uint8_t *stream = arena_array(arena, size, uint8_t);

	CHECK_EQUAL(compress2(stream, &size, contents, SIZE, level), Z_OK);
	blob_uint(&section, ELFCOMPRESS_ZLIB, 4);
	blob_align(&section, encoding.word);
	blob_word(&section, SIZE);
	blob_word(&section, 1);
	blob_add(&section, stream, size);
	return section;
}

TEST(every_part_of_a_stream_is_the_start_of_the_whole)
{
	uint8_t *contents = make_contents(arena), *out = arena_array(arena, SIZE, uint8_t);
	uint64_t seed = 2;

	for (int level = 0; level <= 6; level += 2) {
		struct blob section = pack(arena, contents, level, (struct encoding){level & 2, level & 4 ? 4 : 8});
		struct packed packed = packed_of(blob_contents(&section), section.encoding);
		CHECK_EQUAL(packed.size, SIZE);
		packed_start(arena, &packed, level % 4 ? packed.size : 1);
		memset(out, 0xa5, SIZE);
		for (size_t wanted = 0; wanted < SIZE;) {
			wanted = (size_t)min_u64(SIZE, wanted + 1 + check_random(&seed) % (SIZE / 20));
			CHECK(packed_inflate(&packed, out, wanted));
			CHECK(packed.ready == wanted && memcmp(out, contents, wanted) == 0);
		}
	}
}

TEST(a_stream_that_is_damaged_at_its_end_still_gives_its_start)
{
	uint8_t *contents = make_contents(arena), *out = arena_array(arena, SIZE, uint8_t);
	struct blob section = pack(arena, contents, 1, (struct encoding){false, 8});

	*vec_last(&section.bytes) ^= 1;
	struct packed packed = packed_of(blob_contents(&section), section.encoding);
	packed_start(arena, &packed, packed.size);
	CHECK(packed_inflate(&packed, out, SIZE));
	CHECK(packed.damaged && packed.ready < SIZE);
	CHECK(packed.ready >= SIZE / 2 && memcmp(out, contents, packed.ready) == 0);
}

TEST(a_size_that_the_stream_cannot_reach_is_refused)
{
	struct blob section = pack(arena, make_contents(arena), 1, (struct encoding){false, 8});

	blob_set(&section, offsetof(Elf64_Chdr, ch_size), 1 << 30, 8);
	CHECK_EQUAL(packed_of(blob_contents(&section), section.encoding).size, 0);
}
