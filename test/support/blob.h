/* Builds binary input byte by byte. */
#pragma once

#include "base/reader.h"
#include "base/vec.h"

struct blob {
	struct arena *arena;
	struct encoding encoding;
	VEC(uint8_t) bytes;
};

static inline struct bytes blob_contents(const struct blob *blob)
{
	return (struct bytes){blob->bytes.at, blob->bytes.count};
}

void blob_add(struct blob *blob, const void *data, size_t size);
#define BLOB_BYTES(blob, ...) blob_add(blob, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

void blob_uint(struct blob *blob, uint64_t value, size_t size);
void blob_word(struct blob *blob, uint64_t value);
void blob_uleb(struct blob *blob, uint64_t value);
void blob_sleb(struct blob *blob, int64_t value);
void blob_string(struct blob *blob, const char *text); /* with its NUL */

/* Adds zeros up to a size, or to a multiple of the alignment. */
void blob_pad(struct blob *blob, size_t size);
void blob_align(struct blob *blob, size_t alignment);

/* Stores a number at an offset, and pads if that lies beyond the end. */
void blob_set(struct blob *blob, size_t offset, uint64_t value, size_t size);
