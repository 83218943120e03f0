#include "core/packed.h"

#include "base/limits.h"

#include <elf.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	MAX_ZLIB_RATIO = 1032,  /* a match of 258 bytes in two bits */
	MAX_ZSTD_RATIO = 32768, /* a block of 128 KiB in four bytes */
	LONGEST_COPY = 1 << 16, /* that deflate makes in one step: a stored block */
};

struct packed packed_of(struct bytes stored, struct encoding encoding)
{
	static const char gnu_magic[] = "ZLIB";
	struct reader reader = reader_of(stored, encoding);
	uint32_t format = reader_u32(&reader);
	uint64_t size;

	if (!reader.failed && memcmp(stored.data, gnu_magic, sizeof format) == 0) {
		format = ELFCOMPRESS_ZLIB;
		reader.encoding.big_endian = true;
		size = reader_u64(&reader);
	} else {
		reader_seek(&reader, encoding.word);
		size = reader_word(&reader);
		reader_word(&reader); /* ch_addralign */
	}
	struct packed packed = {reader_bytes(&reader, reader_left(&reader)), .zstd = format == ELFCOMPRESS_ZSTD};
	if (!reader.failed && (packed.zstd || format == ELFCOMPRESS_ZLIB) && size <= LIMIT_SECTION_SIZE &&
	    size / (packed.zstd ? MAX_ZSTD_RATIO : MAX_ZLIB_RATIO) <= packed.stream.size)
		packed.size = (size_t)size;
	return packed;
}

/* libdeflate is twice as fast as zlib, but has no call for a part of a stream. It writes in order, though, and stops
 * at the first step that does not fit, so all but the last step's worth of a buffer that is too short is right.
 * test/unit/packed.c holds it to that. */
static bool inflate_zlib(const struct packed *packed, uint8_t *out, size_t wanted, size_t *ready)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	size_t room = wanted + LONGEST_COPY < packed->size ? wanted + LONGEST_COPY : packed->size;

	if (!decompressor)
		return false;
	enum libdeflate_result result =
		libdeflate_zlib_decompress(decompressor, packed->stream.data, packed->stream.size, out, room, NULL);
	libdeflate_free_decompressor(decompressor);
	if (room < packed->size)
		*ready = result == LIBDEFLATE_INSUFFICIENT_SPACE ? wanted : 0;
	else
		*ready = result == LIBDEFLATE_SUCCESS ? room : 0;
	return true;
}

bool packed_inflate(const struct packed *packed, uint8_t *out, size_t wanted, size_t *ready)
{
	*ready = 0;
	if (!packed->size)
		return true;
	if (!packed->zstd)
		return inflate_zlib(packed, out, wanted, ready);
	size_t result = ZSTD_decompress(out, packed->size, packed->stream.data, packed->stream.size);
	if (result == packed->size)
		*ready = result;
	return ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation;
}
