/* The contents of a compressed section, inflated from the start as far as they are needed. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

struct packed {
	struct bytes stream;
	size_t size;  /* once inflated; 0 if the header is damaged or promises more than LIMIT_SECTION_SIZE */
	bool zstd;    /* otherwise zlib */
	size_t ready; /* so many bytes have been inflated */
	bool damaged; /* no more will be */
	struct inflater *inflater;
};

/* Reads the header: ELF's, or GNU's older one. */
struct packed packed_of(struct bytes stored, struct encoding encoding);

/* Call it before packed_inflate(). The checksum is heeded if the first call wants all. */
void packed_start(struct arena *arena, struct packed *packed, size_t wanted);

/* Goes on until the first `wanted` bytes are in `out`, which has room for all, or the stream proves damaged.
 * False if memory ran out. It leaves the arena alone, so any thread may call it. */
bool packed_inflate(struct packed *packed, uint8_t *out, size_t wanted);
