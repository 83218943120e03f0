/* The walk over a run of chunks, each of which gives the place of the next. */
#pragma once

#include "runtime/census.h"
#include "runtime/glibc/heap/arenas.h"

enum chunks_end {
	CHUNKS_WHOLE,   /* at the top, or at the fence that closes a run */
	CHUNKS_MISSING, /* the core lacks the header at `reached` */
	CHUNKS_DAMAGED,
	CHUNKS_TOO_MANY,
};

struct chunk_walk {
	const struct malloc_heap *heap;
	struct census *census; /* NULL to count nothing */
	uint64_t budget;       /* how many more bytes may be read */

	/* Of the last run. */
	uint64_t free_bytes;
	struct report_heap_damage damage;

	VEC(uint64_t) caches; /* blocks that may be a thread's tcache, if there is a census */
	uint8_t *window;
};

/* Sets `reached`, which is the run's end if it is whole. */
enum chunks_end chunks_walk(struct chunk_walk *walk, struct chunk_run *run);

/* Reads past the cache of pages, and keeps nothing for a slim core. Returns how many bytes were there. */
size_t chunks_read(struct process *process, uint64_t address, uint8_t *buffer, size_t size);

/* A word of a header or a link, for people: as text if it is that. */
const char *chunks_show_word(const struct malloc_heap *heap, uint64_t address);
