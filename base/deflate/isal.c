#include "base/deflate.h"

#include "base/vec.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>
#include <isa-l/igzip_lib.h>

struct inflater {
	struct inflate_state state;
};

struct inflater *deflate_open(struct arena *arena, struct bytes stream)
{
	struct inflater *inflater = arena_resize(arena, NULL, 1, sizeof *inflater);

	isal_inflate_init(&inflater->state);
	inflater->state.crc_flag = ISAL_ZLIB;
	inflater->state.next_in = (uint8_t *)stream.data;
	inflater->state.avail_in = (uint32_t)min_u64(stream.size, UINT32_MAX);
	return inflater;
}

bool deflate_read(struct inflater *inflater, uint8_t *buffer, uint32_t size, bool last)
{
	struct inflate_state *state = &inflater->state;

	state->next_out = buffer;
	state->avail_out = size;
	return isal_inflate(state) == ISAL_DECOMP_OK && !state->avail_out &&
	       (!last || state->block_state == ISAL_BLOCK_FINISH);
}

uint32_t deflate_crc32(uint32_t seed, const void *data, size_t size)
{
	return crc32_gzip_refl(seed, data, size);
}

uint64_t deflate_crc64(uint64_t seed, const void *data, size_t size)
{
	return crc64_ecma_refl(seed, data, size);
}
