#include "base/writer.h"

#include <endian.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
	MAX_DECIMAL_DIGITS = 20,
	MAX_HEX_DIGITS = 16,
};

void writer_start(struct writer *writer, int fd)
{
	writer->fd = fd;
	writer->sink = NULL;
	writer->failure = 0;
	writer->flushed = 0;
	writer->used = 0;
}

static void discard(void *context, const char *data, size_t size)
{
	(void)context, (void)data, (void)size;
}

void writer_start_sink(struct writer *writer, void (*sink)(void *context, const char *data, size_t size), void *context)
{
	writer_start(writer, -1);
	writer->sink = sink ?: discard;
	writer->context = context;
}

static void write_all(struct writer *writer, const char *data, size_t size)
{
	writer->flushed += size;
	if (writer->sink)
		writer->sink(writer->context, data, size);
	while (size && !writer->sink && !writer->failure) {
		ssize_t written = write(writer->fd, data, size);
		if (written >= 0) {
			data += written;
			size -= (size_t)written;
		} else if (errno != EINTR) {
			writer->failure = errno;
		}
	}
}

bool writer_flush(struct writer *writer)
{
	write_all(writer, writer->buffer, writer->used);
	writer->used = 0;
	return !writer->failure;
}

void writer_spill(struct writer *writer, const void *data, size_t size)
{
	writer_flush(writer);
	if (size > sizeof writer->buffer) {
		write_all(writer, data, size);
		return;
	}
	memcpy(writer->buffer, data, size);
	writer->used = size;
}

/* Where WRITER_SHORT_SIZE bytes can go. */
static inline char *room_for_short(struct writer *writer)
{
	if (sizeof writer->buffer - writer->used < WRITER_SHORT_SIZE)
		writer_flush(writer);
	return writer->buffer + writer->used;
}

void writer_many_spaces(struct writer *writer, size_t count)
{
	for (size_t part; count; count -= part) {
		part = count < WRITER_SHORT_SIZE ? count : WRITER_SHORT_SIZE;
		memset(room_for_short(writer), ' ', WRITER_SHORT_SIZE);
		writer->used += part;
	}
}

void writer_decimal(struct writer *writer, uint64_t value)
{
#define TENS(digit) digit "0" digit "1" digit "2" digit "3" digit "4" digit "5" digit "6" digit "7" digit "8" digit "9"
	static const char pairs[] =
		TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5") TENS("6") TENS("7") TENS("8") TENS("9");
#undef TENS
	char *text = room_for_short(writer);
	size_t length = 1;

	for (uint64_t power = 10; length < MAX_DECIMAL_DIGITS && value >= power; power *= 10)
		length++;
	writer->used += length;
	for (; length >= 2; value /= 100)
		memcpy(text + (length -= 2), pairs + value % 100 * 2, 2);
	if (length)
		*text = (char)('0' + value);
}

/* Eight digits, in the order of memory. Each of four bits moves to a byte of its own, and 6 carries from 10 on. */
static inline uint64_t hex_digits(uint32_t value)
{
	const uint64_t each_byte = 0x0101010101010101;
	uint64_t spread = ((uint64_t)value << 16 | value) & 0x0000ffff0000ffff;

	spread = (spread << 8 | spread) & 0x00ff00ff00ff00ff;
	spread = (spread << 4 | spread) & 15 * each_byte;
	uint64_t letters = (spread + 6 * each_byte) >> 4 & each_byte;
	return htobe64(spread + '0' * each_byte + letters * ('a' - '0' - 10));
}

void writer_hex(struct writer *writer, uint64_t value, unsigned digits)
{
	char *text = room_for_short(writer);
	unsigned length = (unsigned)(64 + 3 - __builtin_clzll(value | 1)) / 4;

	if (length < digits)
		length = digits < MAX_HEX_DIGITS ? digits : MAX_HEX_DIGITS;
	writer->used += 2 + length;
	value <<= 4 * (MAX_HEX_DIGITS - length);
	const uint64_t halves[] = {hex_digits((uint32_t)(value >> 32)), hex_digits((uint32_t)value)};
	text[0] = '0';
	text[1] = 'x';
	memcpy(text + 2, halves, sizeof halves);
}

void writer_printf(struct writer *writer, const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	writer_text(writer, text);
}

struct writer_piece writer_keep(const struct writer *writer, struct arena *arena, uint64_t position)
{
	if (position < writer->flushed)
		return (struct writer_piece){0};
	size_t start = (size_t)(position - writer->flushed), size = writer->used - start;
	char *text = arena_array(arena, size < WRITER_PIECE_ROOM ? WRITER_PIECE_ROOM : size, char);
	return (struct writer_piece){memcpy(text, writer->buffer + start, size), size};
}
