/* Writes numbers in a target's encoding, into memory that the caller has made large enough. */
#pragma once

#include "base/reader.h"

struct buffer {
	uint8_t *data;
	size_t size;
};

static inline void buffer_put_bytes(struct buffer *buffer, const void *data, size_t size)
{
	memcpy(buffer->data + buffer->size, data, size);
	buffer->size += size;
}

static inline void buffer_put_uint(struct buffer *buffer, uint64_t value, size_t size, struct encoding encoding)
{
	encode_uint(buffer->data + buffer->size, size, encoding.big_endian, value);
	buffer->size += size;
}
