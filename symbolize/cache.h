/* A folder of files that are costly to make and shared between crashes. docs/speed.md has the format and the rules.
 *
 * Nothing here fails: whatever cannot be trusted, read or written is a miss. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

enum {
	CACHE_LIMIT = 512 << 20,
	CACHE_CHUNK_SIZE = 4 << 10, /* the unit of checking */
};

/* Touches nothing before the first use. Once the arena is freed, the folder holds at most `limit` bytes of entries. */
struct cache *cache_open(struct arena *arena, const char *folder, uint64_t limit);

/* The entry for contents of this size, which need not exist. The name must stand for these very contents, and be fit
 * for a file. NULL if the cache is NULL, is someone else's, or would not hold so much. */
struct cache_entry *cache_entry(struct cache *cache, const char *name, size_t size);

/* The entry's contents, which last as long as the arena, or NULL if it is missing. They are not checked yet. They may
 * be written to, which leaves the file alone. */
uint8_t *cache_map(struct cache_entry *entry);

/* Whether a part of those contents is sound. Each chunk is checked once. */
bool cache_check(struct cache_entry *entry, size_t offset, size_t size);

/* Whether cache_write() has a chance. */
bool cache_can_write(const struct cache_entry *entry);

/* Stores the entry, or replaces it. Others see all of it or none. */
void cache_write(struct cache_entry *entry, const uint8_t *contents);
