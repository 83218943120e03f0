/* Where glibc's malloc keeps its memory. No symbol is needed: the main arena is known by its shape.
 *
 * A chunk is two words of header and then the block that malloc returns. The second word has the chunk's size and
 * three flags. The first has the size of the chunk before, if that is free, and is else the end of that block. */
#pragma once

#include "process/process.h"

enum {
	CHUNK_PREVIOUS_IN_USE = 1,
	CHUNK_IS_MAPPED = 2,
	CHUNK_NOT_MAIN = 4,
	CHUNK_FLAGS = 7,
};

/* A struct malloc_state. */
struct malloc_arena {
	uint64_t address;
	uint64_t top;  /* the free chunk at the end, which new ones are cut from */
	uint64_t size; /* of all that it took from the system */
	bool is_main, is_locked;
};

/* Chunks of one arena that follow each other. */
struct chunk_run {
	uint64_t start, end; /* of its memory */
	uint64_t first;      /* chunk */
	const struct malloc_arena *arena;
	bool end_is_known; /* or else it ends sooner, at the top or at a fence */
	uint64_t reached;  /* by the walk */
};

struct malloc_heap {
	struct process *process;
	struct module *library; /* or the static program */
	size_t word;
	uint64_t alignment, min_size;
	uint64_t fast_bins, fast_bin_count; /* their offset in an arena; 2.43 has none */

	VEC(struct malloc_arena *) arenas; /* the main one first */
	VEC(struct chunk_run) runs;
	const char *trouble; /* why some arenas or runs are missing, or NULL */

	bool knows_mapped;
	uint64_t mapped_size; /* of all chunks with a mapping of their own */
};

/* Fills in the fields up to `min_size`, at no cost. False if the process has no such library. */
bool arenas_prepare(struct process *process, struct malloc_heap *heap);

/* Fills in the rest. False if malloc has not been used, or the library's data is missing: then `trouble` says so. */
bool arenas_find(struct malloc_heap *heap);

/* Whether a variable of the library has this value. */
bool arenas_library_holds(const struct malloc_heap *heap, uint64_t value);

/* The first chunk that can begin at the address or behind it. */
static inline uint64_t chunk_aligned(const struct malloc_heap *heap, uint64_t address)
{
	return address + (-(address + 2 * heap->word) & (heap->alignment - 1));
}

static inline uint64_t chunk_block(const struct malloc_heap *heap, uint64_t chunk)
{
	return chunk + 2 * heap->word;
}

static inline bool heap_is_writable(const struct malloc_heap *heap, uint64_t address)
{
	const struct mapping *mapping = mapping_at(heap->process, address);

	return mapping && (mapping->flags & PF_W || !mapping->flags_known);
}
