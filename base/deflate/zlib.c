#include "base/deflate.h"

#include "base/vec.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>

struct inflater {
	z_stream stream;
};

static void end_inflater(void *stream)
{
	inflateEnd(stream);
}

struct inflater *deflate_open(struct arena *arena, struct bytes stream, bool checked)
{
	struct inflater *inflater = arena_new(arena, struct inflater);

	if (inflateInit(&inflater->stream) != Z_OK)
		arena_exhausted(arena);
	arena_defer(arena, end_inflater, &inflater->stream);
	inflateValidate(&inflater->stream, checked);
	inflater->stream.next_in = stream.data;
	inflater->stream.avail_in = (uInt)min_u64(stream.size, UINT32_MAX);
	return inflater;
}

bool deflate_read(struct inflater *inflater, uint8_t *buffer, uint32_t size, bool last)
{
	inflater->stream.next_out = buffer;
	inflater->stream.avail_out = size;
	return inflate(&inflater->stream, Z_NO_FLUSH) == (last ? Z_STREAM_END : Z_OK) && !inflater->stream.avail_out;
}

uint32_t deflate_crc32(uint32_t seed, const void *data, size_t size)
{
	return (uint32_t)crc32_z(seed, data, size);
}

uint64_t deflate_crc64(uint64_t seed, const void *data, size_t size)
{
	return lzma_crc64(data, size, seed);
}
