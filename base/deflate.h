/* zlib's format, inflated a part at a time. A build has one of the two files in deflate/: see mk/libraries.mk. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

/* The stream must live as long as the arena. Unless it is `checked`, no time goes into the checksum at its end. */
struct inflater *deflate_open(struct arena *arena, struct bytes stream, bool checked);

/* Inflates exactly the next `size` bytes, which are the `last` if the stream must end there. After a failure the
 * buffer holds nothing of use. It leaves the arena alone, so any thread may call it. */
bool deflate_read(struct inflater *inflater, uint8_t *buffer, uint32_t size, bool last);

/* gzip's checksum. */
uint32_t deflate_crc32(uint32_t seed, const void *data, size_t size);

/* xz's checksum. */
uint64_t deflate_crc64(uint64_t seed, const void *data, size_t size);
