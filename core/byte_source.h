/* Where the bytes of a core come from. Whatever the input was, the rest of the program sees a plain ELF file. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

struct byte_range {
	uint64_t start, end;
};

struct byte_source {
	/* Reads up to `size` bytes and returns how many there were. Fewer than asked, before `size` below is reached,
	 * means that the next byte was not kept. */
	size_t (*read)(struct byte_source *source, uint64_t offset, void *buffer, size_t size);
	/* Optional: the same, for a second thread. */
	size_t (*read_apart)(struct byte_source *source, uint64_t offset, void *buffer, size_t size);
	uint64_t size;
	VEC(struct byte_range) lost; /* what a stream let go, in order; every other byte below `size` can be read */
	struct byte_source *spare;   /* optional: `read` asks it for those bytes, and it may have them */
	bool missed;                 /* such a byte was asked for in vain */
	const char *fault;           /* why a stream ended early, or NULL */
	const char *executable;      /* its path as the crash handler that wrapped the core recorded it, or NULL */
};

/* A source on a seekable descriptor, which must stay open. */
struct byte_source *byte_source_of_file(struct arena *arena, int fd, uint64_t size);

/* A source on bytes that outlive it. */
struct byte_source *byte_source_of_bytes(struct arena *arena, struct bytes bytes);

/* A copy in the arena of as much of the range as the source has. */
struct bytes byte_source_load(struct arena *arena, struct byte_source *source, uint64_t offset, uint64_t size);
