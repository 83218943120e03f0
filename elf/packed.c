#include "elf/packed.h"

#include "base/deflate.h"
#include "base/limits.h"
#include "base/vec.h"

#include <elf.h>
#include <zstd.h>
#include <zstd_errors.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	MAX_ZLIB_RATIO = 1032,  /* a match of 258 bytes in two bits */
	MAX_ZSTD_RATIO = 32768, /* a block of 128 KiB in four bytes */
	STEP_SIZE = 256 << 10,  /* damage costs the step that meets it, and none before */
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

void packed_start(struct arena *arena, struct packed *packed, size_t wanted)
{
	if (!packed->zstd && !packed->inflater)
		packed->inflater = deflate_open(arena, packed->stream, wanted >= packed->size);
}

bool packed_inflate(struct packed *packed, uint8_t *out, size_t wanted)
{
	wanted = (size_t)min_u64(wanted, packed->size);
	if (packed->zstd && packed->ready < wanted && !packed->damaged) {
		size_t result = ZSTD_decompress(out, packed->size, packed->stream.data, packed->stream.size);
		packed->damaged = result != packed->size;
		packed->ready = packed->damaged ? 0 : result;
		return ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation;
	}
	while (packed->ready < wanted && !packed->damaged) {
		uint32_t size = (uint32_t)min_u64(wanted - packed->ready, STEP_SIZE);
		packed->damaged = !deflate_read(packed->inflater, out + packed->ready, size,
						packed->ready + size == packed->size);
		packed->ready += packed->damaged ? 0 : size;
	}
	return true;
}
