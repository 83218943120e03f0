#include "base/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void writer_start(struct writer *writer, int fd)
{
	writer->fd = fd;
	writer->failure = 0;
	writer->flushed = 0;
	writer->used = 0;
}

static void write_all(struct writer *writer, const char *data, size_t size)
{
	writer->flushed += size;
	while (size && !writer->failure) {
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

void writer_spaces(struct writer *writer, size_t count)
{
	static const char spaces[] = "                                ";

	for (size_t part; count; count -= part) {
		part = count < sizeof spaces - 1 ? count : sizeof spaces - 1;
		writer_bytes(writer, spaces, part);
	}
}

void writer_decimal(struct writer *writer, uint64_t value)
{
	char text[20];
	size_t start = sizeof text;

	do {
		text[--start] = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	writer_bytes(writer, text + start, sizeof text - start);
}

void writer_hex(struct writer *writer, uint64_t value, unsigned digits)
{
	char text[18];
	size_t start = sizeof text;

	do {
		text[--start] = "0123456789abcdef"[value & 15];
		value >>= 4;
	} while (start > 2 && (value || sizeof text - start < digits));
	text[--start] = 'x';
	text[--start] = '0';
	writer_bytes(writer, text + start, sizeof text - start);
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
