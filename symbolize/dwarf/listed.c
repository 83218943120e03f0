#include "symbolize/dwarf/listed.h"

/* The cache's entry has as many ranges as the section has room for, so that its size is known beforehand. Those that
 * fill it up begin at the highest address. */
struct stored_ranges {
	struct cache_entry *entry; /* NULL if there can be none */
	const struct indexed_range *at;
	size_t count;
	bool is_usable; /* nothing has proved missing or damaged */
};

static size_t room_in(const struct debug_file *file)
{
	return file->sections[DEBUG_ARANGES].size / (2 * (size_t)file->image->header.encoding.word);
}

static bool fetch(void *context, size_t index)
{
	struct stored_ranges *stored = context;

	return stored->is_usable = cache_check(stored->entry, index * sizeof *stored->at, sizeof *stored->at);
}

static struct stored_ranges *stored_ranges(struct debug_file *file)
{
	struct stored_ranges *stored = file->stored_ranges;

	if (stored)
		return stored;
	stored = file->stored_ranges = arena_new(file->arena, struct stored_ranges);
	stored->count = room_in(file);
	if (stored->count > CACHE_LIMIT / sizeof *stored->at)
		return stored;
	/* The numbers are as the host has them. */
	stored->entry = section_derived_entry(&file->sections[DEBUG_ARANGES],
					      __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "-sorted-be" : "-sorted-le",
					      stored->count * sizeof *stored->at);
	stored->at = stored->entry ? (const void *)cache_map(stored->entry) : NULL;
	stored->is_usable = stored->at;
	return stored;
}

static void store(struct debug_file *file, struct stored_ranges *stored)
{
	struct range_index *listed = &file->listed;

	if (!stored->entry || stored->is_usable || !listed->count || listed->count > stored->count ||
	    !cache_can_write(stored->entry))
		return;
	range_index_sort(file->arena, listed);
	struct indexed_range *padded = arena_resize(file->arena, NULL, stored->count, sizeof *padded);
	for (size_t i = 0; i < stored->count; i++)
		padded[i] = i < listed->count ? listed->at[i] : (struct indexed_range){.start = UINT64_MAX};
	cache_write(stored->entry, (const uint8_t *)padded);
	arena_release(file->arena, padded);
}

static void read_listed_unit(struct debug_file *file, struct reader *set, uint8_t offset_size)
{
	uint16_t version = reader_u16(set);
	uint64_t unit = reader_uint(set, offset_size);
	uint8_t word = reader_u8(set), segment_size = reader_u8(set);
	size_t pair_size = 2 * (size_t)word;

	if (version != 2 || (word != 4 && word != 8) || segment_size)
		return;
	reader_skip(set, -set->offset & (pair_size - 1));
	while (reader_left(set) >= pair_size) {
		uint64_t start = reader_uint(set, word), end = start + reader_uint(set, word);
		if (range_is_real(start, end))
			vec_push(file->arena, &file->listed, (struct indexed_range){start, end, unit});
	}
}

struct range_index *listed_ranges(struct debug_file *file)
{
	struct debug_section *section = &file->sections[DEBUG_ARANGES];
	uint8_t offset_size;

	if (file->has_listed)
		return &file->listed;
	struct stored_ranges *stored = stored_ranges(file);
	size_t size = section_whole(section).size;
	file->has_listed = true;
	file->listed.room = size ? room_in(file) : 0;
	file->listed.at = arena_resize(file->arena, NULL, file->listed.room, sizeof *file->listed.at);
	for (size_t offset = 0; offset < size;) {
		struct reader set = section_table(section, offset, file->image->header.encoding, &offset_size);
		if (set.failed)
			break;
		offset += set.bytes.size;
		read_listed_unit(file, &set, offset_size);
	}
	store(file, stored);
	return &file->listed;
}

uint64_t listed_start_after(struct debug_file *file, uint64_t offset)
{
	const struct range_index *listed = listed_ranges(file);

	if (!file->listed_starts.count) {
		vec_each (range, listed)
			vec_push(file->arena, &file->listed_starts, range->offset);
		vec_sort_by_key(file->arena, &file->listed_starts);
	}
	size_t passed = vec_count_up_to(&file->listed_starts, offset);
	return passed < file->listed_starts.count ? file->listed_starts.at[passed] : file->sections[DEBUG_INFO].size;
}

bool listed_has_any(struct debug_file *file)
{
	return stored_ranges(file)->is_usable || listed_ranges(file)->count;
}

const struct indexed_range *listed_find(struct debug_file *file, uint64_t address)
{
	struct stored_ranges *stored = stored_ranges(file);

	if (stored->is_usable && !file->has_listed) {
		const struct indexed_range *range = range_search(stored->at, stored->count, address, fetch, stored);
		if (stored->is_usable)
			return range;
	}
	return range_index_find(file->arena, listed_ranges(file), address);
}
