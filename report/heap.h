/* The part of a report that --heap adds. */
#pragma once

#include "base/vec.h"

/* Blocks in use that are alike. */
struct report_heap_kind {
	const char *type; /* of C++, where a vtable gives one; or NULL */
	uint64_t size;    /* that the program may use of each; the least, if they differ. 0 for all the rest */
	uint64_t count, bytes;
	const char *sample; /* the text of one, if most hold text; or NULL */
};

/* Addresses are those that malloc returned. */
struct report_heap_damage {
	uint64_t block;
	uint64_t previous, previous_size; /* the block before a bad header, or 0 */
	const char *what;
};

struct report_heap {
	const char *allocator;    /* or NULL */
	uint64_t anonymous_bytes; /* of all writable mappings without a file, whoever made them */

	/* The rest but `notes` holds only if the allocator's blocks could be read. Bytes include the headers. */
	bool counted;
	bool complete; /* all were reached */
	uint64_t in_use_bytes, free_bytes, block_count, arena_count;
	uint64_t cached_bytes;               /* of the free ones, those in threads' caches */
	uint64_t mapped_bytes, mapped_count; /* of those in use, the ones with a mapping of their own */
	VEC(struct report_heap_kind) kinds;  /* the most bytes first */
	VEC(struct report_heap_damage) damage;
	VEC(const char *) notes; /* why something was not counted */
};
