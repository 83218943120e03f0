/* The bounded reader that all input goes through.
 *
 * A read past the end gives 0 and sets `failed`, which stays set, so a parser is straight-line code with one check. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* How the target stores numbers. */
struct encoding {
	bool big_endian;
	uint8_t word; /* the size of an address: 4 or 8 */
};

struct reader {
	struct bytes bytes;
	size_t offset; /* never above bytes.size */
	struct encoding encoding;
	bool failed;
};

/* At most `size` bytes from `offset` on: fewer, or none, where the whole ends sooner. */
static inline struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size)
{
	if (offset >= whole.size)
		return (struct bytes){0};
	size_t left = whole.size - (size_t)offset;
	return (struct bytes){whole.data + offset, size < left ? (size_t)size : left};
}

/* Whether all of that part is there, and `offset` is not the end. */
static inline bool bytes_hold(struct bytes whole, uint64_t offset, uint64_t size)
{
	return offset < whole.size && size <= whole.size - offset;
}

static inline bool bytes_equal(struct bytes left, struct bytes right)
{
	return left.size == right.size && (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

/* The string at `offset`, or NULL if it does not end within the bytes. */
static inline const char *bytes_string(struct bytes bytes, uint64_t offset)
{
	struct bytes rest = bytes_slice(bytes, offset, UINT64_MAX);

	return rest.size && memchr(rest.data, 0, rest.size) ? (const char *)rest.data : NULL;
}

/* The number in `size` bytes, at most 8. */
static inline uint64_t decode_uint(const uint8_t *data, size_t size, bool big_endian)
{
	uint64_t value = 0;

	if (size == 8) {
		memcpy(&value, data, 8);
		return big_endian ? be64toh(value) : le64toh(value);
	}
	if (size == 1)
		return *data;
	if (size == 4) {
		uint32_t half;
		memcpy(&half, data, 4);
		return big_endian ? be32toh(half) : le32toh(half);
	}
	for (size_t i = 0; i < size; i++)
		value = value << 8 | data[big_endian ? i : size - 1 - i];
	return value;
}

/* The reverse. */
static inline void encode_uint(uint8_t *data, size_t size, bool big_endian, uint64_t value)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		data[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

/* A member of one of <elf.h>'s structs, which is stored whole at `data`. */
#define DECODE_MEMBER(data, type, member, big_endian) \
	decode_uint((data) + offsetof(type, member), sizeof((type *)NULL)->member, big_endian)

/* The value of the low `bits` bits, 1 to 64, as a signed number. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t low_bits(uint64_t number, unsigned count)
{
	return count < 64 ? number & (((uint64_t)1 << count) - 1) : number;
}

/* The bits that an address has. */
static inline uint64_t word_mask(struct encoding encoding)
{
	return encoding.word == 4 ? UINT32_MAX : UINT64_MAX;
}

static inline struct reader reader_of(struct bytes bytes, struct encoding encoding)
{
	return (struct reader){.bytes = bytes, .encoding = encoding};
}

static inline size_t reader_left(const struct reader *reader)
{
	return reader->bytes.size - reader->offset;
}

static inline void reader_fail(struct reader *reader)
{
	reader->failed = true;
	reader->offset = reader->bytes.size;
}

static inline void reader_seek(struct reader *reader, uint64_t offset)
{
	if (offset > reader->bytes.size || reader->failed)
		reader_fail(reader);
	else
		reader->offset = (size_t)offset;
}

static inline struct reader reader_at(struct bytes bytes, uint64_t offset, struct encoding encoding)
{
	struct reader reader = reader_of(bytes, encoding);

	reader_seek(&reader, offset);
	return reader;
}

static inline struct bytes reader_bytes(struct reader *reader, uint64_t size)
{
	if (size > reader_left(reader)) {
		reader_fail(reader);
		return (struct bytes){0};
	}
	struct bytes bytes = bytes_slice(reader->bytes, reader->offset, size);
	reader->offset += (size_t)size;
	return bytes;
}

static inline void reader_skip(struct reader *reader, uint64_t size)
{
	reader_bytes(reader, size);
}

static inline uint64_t reader_uint(struct reader *reader, size_t size)
{
	if (size > reader_left(reader) || size == 0 || size > 8) {
		reader_fail(reader);
		return 0;
	}
	reader->offset += size;
	return decode_uint(reader->bytes.data + reader->offset - size, size, reader->encoding.big_endian);
}

static inline int64_t reader_int(struct reader *reader, size_t size)
{
	uint64_t value = reader_uint(reader, size);

	return value ? sign_extend(value, (unsigned)size * 8) : 0;
}

static inline uint8_t reader_u8(struct reader *reader)
{
	return (uint8_t)reader_uint(reader, 1);
}

static inline uint16_t reader_u16(struct reader *reader)
{
	return (uint16_t)reader_uint(reader, 2);
}

static inline uint32_t reader_u32(struct reader *reader)
{
	return (uint32_t)reader_uint(reader, 4);
}

static inline uint64_t reader_u64(struct reader *reader)
{
	return reader_uint(reader, 8);
}

static inline uint64_t reader_word(struct reader *reader)
{
	return reader_uint(reader, reader->encoding.word);
}

/* A LEB128 number and how many bits it had, up to 64. Higher bits are dropped. */
static inline uint64_t reader_leb(struct reader *reader, unsigned *bits)
{
	uint64_t value = 0;
	uint8_t byte;

	*bits = 0;
	do {
		byte = reader_u8(reader);
		if (*bits < 64)
			value |= (uint64_t)(byte & 0x7f) << *bits;
		*bits = *bits < 57 ? *bits + 7 : 64;
	} while (byte & 0x80);
	return value;
}

static inline uint64_t reader_uleb(struct reader *reader)
{
	unsigned bits;

	if (reader_left(reader) && reader->bytes.data[reader->offset] < 0x80)
		return reader->bytes.data[reader->offset++];
	return reader_leb(reader, &bits);
}

static inline int64_t reader_sleb(struct reader *reader)
{
	unsigned bits;
	uint64_t value = reader_leb(reader, &bits);

	return sign_extend(value, bits);
}

/* A string that ends with a NUL, or "" after a failure. */
static inline const char *reader_string(struct reader *reader)
{
	const char *text = bytes_string(reader->bytes, reader->offset);

	if (!text) {
		reader_fail(reader);
		return "";
	}
	reader->offset += strlen(text) + 1;
	return text;
}
