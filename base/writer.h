/* Buffered output to a descriptor. The first failure sticks, so that only writer_flush() needs a check. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum {
	WRITER_SHORT_SIZE = 32, /* so many bytes are stored as quickly as fewer */
	WRITER_PIECE_ROOM = 64, /* so many can be read of a piece that was kept, however short it is */
};

struct writer {
	int fd;
	void (*sink)(void *context, const char *data, size_t size); /* takes the place of `fd`, if it is set */
	void *context;
	int failure;      /* the errno of the first write that failed */
	uint64_t flushed; /* how many bytes went before the buffer's */
	size_t used;
	char buffer[64 * 1024];
};

void writer_start(struct writer *writer, int fd);

/* Without a sink, the bytes are only counted. */
void writer_start_sink(struct writer *writer, void (*sink)(void *context, const char *data, size_t size),
		       void *context);

/* Returns false, with `failure` set, if any write has failed. */
bool writer_flush(struct writer *writer);

/* writer_bytes() where the buffer has no room. */
void writer_spill(struct writer *writer, const void *data, size_t size);

static inline void writer_bytes(struct writer *writer, const void *data, size_t size)
{
	if (size > sizeof writer->buffer - writer->used) {
		writer_spill(writer, data, size);
		return;
	}
	memcpy(writer->buffer + writer->used, data, size);
	writer->used += size;
}

static inline void writer_text(struct writer *writer, const char *text)
{
	writer_bytes(writer, text, strlen(text));
}

static inline void writer_char(struct writer *writer, char character)
{
	writer_bytes(writer, &character, 1);
}

/* How many bytes have been written so far. */
static inline uint64_t writer_position(const struct writer *writer)
{
	return writer->flushed + writer->used;
}

/* Output that is worth keeping, since it will be written again. All zeros is none. */
struct writer_piece {
	const char *text;
	size_t size;
};

/* A copy of what was written since the position; none if some of that has been flushed. */
struct writer_piece writer_keep(const struct writer *writer, struct arena *arena, uint64_t position);

/* Writes the piece, or returns false for none. */
static inline bool writer_repeat(struct writer *writer, struct writer_piece piece)
{
	if (piece.text)
		writer_bytes(writer, piece.text, piece.size);
	return piece.text;
}

/* writer_spaces() where they are not few, or the buffer has no room. */
void writer_many_spaces(struct writer *writer, size_t count);

static inline void writer_spaces(struct writer *writer, size_t count)
{
	if (count > WRITER_SHORT_SIZE || sizeof writer->buffer - writer->used < WRITER_SHORT_SIZE) {
		writer_many_spaces(writer, count);
		return;
	}
	memset(writer->buffer + writer->used, ' ', WRITER_SHORT_SIZE);
	writer->used += count;
}

void writer_decimal(struct writer *writer, uint64_t value);

/* "0x" and at least `digits` digits, up to 16. */
void writer_hex(struct writer *writer, uint64_t value, unsigned digits);

/* For short text of our own: the result is cut at 511 bytes. */
void writer_printf(struct writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));
