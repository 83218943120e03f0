/* What is kept of a stream, as a source that grows. Zeros take no room. The rest is packed into a buffer, which
 * overflows into an unlinked file. */
#pragma once

#include "core/byte_source.h"

/* Bytes of the core that lie together in the spool too. */
struct extent {
	uint64_t start, end;
	uint64_t stored_at;
};

struct spool {
	struct byte_source source;
	struct arena *arena;
	struct warnings *warnings; /* if set, is told when a byte that was let go is asked for */
	const char *way_to_spool;  /* which that warning names */
	const char *folder;
	uint64_t room; /* in the file, or 0 for no limit */
	VEC(struct extent) extents;
	int fd;                   /* or -1 */
	struct byte_source *file; /* the first bytes that were stored, or NULL */
	uint8_t *buffer;          /* those behind them */
	size_t buffered;
	int failure; /* the errno with which the file failed; nothing is stored after that */
};

/* The file is `fd` if that is above 0, and else made in the folder. */
struct spool *spool_new(struct arena *arena, const char *folder, int fd);

/* The folder for temporary files. */
const char *spool_folder(void);

/* How many bytes take room. */
uint64_t spool_stored(const struct spool *spool);

static inline bool spool_is_zeros(struct bytes block)
{
	return !*block.data && memcmp(block.data, block.data + 1, block.size - 1) == 0;
}

/* Each appends to the source. */
void spool_add(struct spool *spool, struct bytes block);
void spool_add_zeros(struct spool *spool, size_t size);
void spool_drop(struct spool *spool, size_t size);
