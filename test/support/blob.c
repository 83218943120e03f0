#include "test/support/blob.h"

void blob_add(struct blob *blob, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		vec_push(blob->arena, &blob->bytes, ((const uint8_t *)data)[i]);
}

void blob_pad(struct blob *blob, size_t size)
{
	while (blob->bytes.count < size)
		vec_push(blob->arena, &blob->bytes, 0);
}

void blob_align(struct blob *blob, size_t alignment)
{
	blob_pad(blob, (blob->bytes.count + alignment - 1) / alignment * alignment);
}

void blob_set(struct blob *blob, size_t offset, uint64_t value, size_t size)
{
	blob_pad(blob, offset + size);
	for (size_t i = 0; i < size; i++, value >>= 8)
		blob->bytes.at[offset + (blob->encoding.big_endian ? size - 1 - i : i)] = (uint8_t)value;
}

void blob_uint(struct blob *blob, uint64_t value, size_t size)
{
	blob_set(blob, blob->bytes.count, value, size);
}

void blob_word(struct blob *blob, uint64_t value)
{
	blob_uint(blob, value, blob->encoding.word);
}

void blob_uleb(struct blob *blob, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		blob_uint(blob, value | 0x80, 1);
	blob_uint(blob, value, 1);
}

void blob_sleb(struct blob *blob, int64_t value)
{
	for (; value < -0x40 || value >= 0x40; value >>= 7)
		blob_uint(blob, (uint64_t)value | 0x80, 1);
	blob_uint(blob, (uint64_t)value & 0x7f, 1);
}

void blob_string(struct blob *blob, const char *text)
{
	blob_add(blob, text, strlen(text) + 1);
}
