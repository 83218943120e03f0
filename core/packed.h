/* The contents of a compressed section. */
#pragma once

#include "base/reader.h"

struct packed {
	struct bytes stream;
	size_t size; /* once inflated; 0 if the header is damaged or promises more than LIMIT_SECTION_SIZE */
	bool zstd;   /* otherwise zlib */
};

/* Reads the header: ELF's, or GNU's older one. */
struct packed packed_of(struct bytes stored, struct encoding encoding);

/* Inflates at least the first `wanted` bytes into `out`, which has room for all. It always starts from the beginning.
 * Sets `ready` to how many are there, which is 0 for a damaged stream. False if memory ran out.
 * It shares nothing, so any thread may call it. */
bool packed_inflate(const struct packed *packed, uint8_t *out, size_t wanted, size_t *ready);
