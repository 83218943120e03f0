#include "base/map.h"

#include "base/hash.h"

#include <string.h>

enum {
	SMALL_ROOM = 8192
};

static void grow(struct arena *arena, struct map *map)
{
	struct map larger = {.count = map->count, .room = map->room ? map->room * 2 : 32};

	larger.entries = arena_resize(arena, NULL, larger.room, sizeof *larger.entries);
	memset(larger.entries, 0, larger.room * sizeof *larger.entries);
	for (size_t i = 0; i < map->room; i++)
		if (map->entries[i].value)
			*map_probe(&larger, map->entries[i].key) = map->entries[i];
	arena_release(arena, map->entries);
	*map = larger;
}

void map_put(struct arena *arena, struct map *map, uint64_t key, void *value)
{
	/* A second probe is a mispredicted branch, and room is cheap in a small map. */
	if (map->count >= map->room / (map->room < SMALL_ROOM ? 8 : 2))
		grow(arena, map);
	struct map_entry *entry = map_probe(map, key);
	map->count += !entry->value;
	*entry = (struct map_entry){key, value};
}

uint64_t map_key(const void *data, size_t size)
{
	return hash_bytes(0, data, size);
}
