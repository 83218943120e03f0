/* A hash table from 64-bit keys, mostly addresses, to pointers that are not NULL. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct map_entry {
	uint64_t key;
	void *value; /* NULL in a free entry */
};

/* All zeros is an empty map. */
struct map {
	struct map_entry *entries;
	size_t count, room; /* room is 0 or a power of two */
};

/* The entry that holds the key, or the free one where it would go. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
	size_t index = (size_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15u) >> 32);

	for (;; index++) {
		struct map_entry *entry = &map->entries[index & (map->room - 1)];
		if (!entry->value || entry->key == key)
			return entry;
	}
}

static inline void *map_get(const struct map *map, uint64_t key)
{
	return map->room ? map_probe(map, key)->value : NULL;
}

/* Adds the key, or replaces its value. */
void map_put(struct arena *arena, struct map *map, uint64_t key, void *value);

/* A key for these bytes. Different bytes can share one. */
uint64_t map_key(const void *data, size_t size);
