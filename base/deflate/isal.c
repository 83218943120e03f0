#include "base/deflate.h"

#include "base/vec.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>
#include <isa-l/igzip_lib.h>

/* ISA-L inflates 64 KiB at its first call if it has the input, and a small report needs a few of each section. So it
 * gets its input in parts, which grow. */
enum {
	FIRST_PART_SIZE = 2 << 10,
	ZLIB_HEADER_SIZE = 2,
};

struct inflater {
	struct inflate_state state;
	struct bytes stream;
	size_t given;
};

struct inflater *deflate_open(struct arena *arena, struct bytes stream, bool checked)
{
	struct inflater *inflater = arena_resize(arena, NULL, 1, sizeof *inflater);

	isal_inflate_init(&inflater->state);
	inflater->state.crc_flag = checked ? ISAL_ZLIB : ISAL_DEFLATE;
	inflater->stream = bytes_slice(stream, checked ? 0 : ZLIB_HEADER_SIZE, UINT64_MAX);
	inflater->given = 0;
	return inflater;
}

bool deflate_read(struct inflater *inflater, uint8_t *buffer, uint32_t size, bool last)
{
	struct inflate_state *state = &inflater->state;

	state->next_out = buffer;
	state->avail_out = size;
	for (;;) {
		if (isal_inflate(state) != ISAL_DECOMP_OK)
			return false;
		bool has_ended = state->block_state == ISAL_BLOCK_FINISH;
		if (!state->avail_out && (!last || has_ended))
			return true;
		size_t part_size = (size_t)min_u64(FIRST_PART_SIZE + inflater->given / 2, UINT32_MAX);
		struct bytes part = bytes_slice(inflater->stream, inflater->given, part_size);
		if (has_ended || state->avail_in || !part.size)
			return false;
		state->next_in = (uint8_t *)part.data;
		state->avail_in = (uint32_t)part.size;
		inflater->given += part.size;
	}
}

uint32_t deflate_crc32(uint32_t seed, const void *data, size_t size)
{
	return crc32_gzip_refl(seed, data, size);
}

uint64_t deflate_crc64(uint64_t seed, const void *data, size_t size)
{
	return crc64_ecma_refl(seed, data, size);
}
