#include "symbolize/dwarf/directory.h"

#include "symbolize/dwarf/hints.h"
#include "symbolize/dwarf/listed.h"
#include "symbolize/dwarf/ranges.h"

enum {
	BUDGET_PER_LOOKUP = 1 << 16,
	DEAR_SIZE = 1 << 20, /* of .debug_info */
};

/* Goes from header to header, until past the offset. A unit that .debug_aranges lists gets the walk back on its way
 * behind a damaged length. */
static void find_starts(struct debug_file *file, uint64_t offset)
{
	struct debug_section *info = &file->sections[DEBUG_INFO];

	while (file->next_start <= offset && file->next_start < info->size) {
		uint64_t start = file->next_start, limit = listed_start_after(file, start);
		struct reader head = reader_of(section_part(info, start, sizeof(uint32_t) + sizeof(uint64_t)),
					       file->image->header.encoding);
		uint64_t length = reader_u32(&head);

		if (length == UINT32_MAX)
			length = reader_u64(&head);
		if (length)
			vec_push(file->arena, &file->starts, start);
		file->next_start =
			head.failed || length > info->size ? limit : min_u64(start + head.offset + length, limit);
	}
}

static bool is_listed(const struct debug_file *file, uint64_t start)
{
	size_t below = vec_count_up_to(&file->listed_starts, start);

	return below && file->listed_starts.at[below - 1] == start;
}

/* .debug_aranges is missing or partial wherever clang or Go took part. */
static void index_unlisted(struct debug_file *file)
{
	struct die root;

	if (file->has_unlisted)
		return;
	file->has_unlisted = true;
	file->unlisted.searches = 0;
	if (file->sections[DEBUG_INFO].size)
		sections_expect(file->sections, file->sections[DEBUG_INFO].size - 1);
	find_starts(file, UINT64_MAX);
	vec_each (start, &file->starts) {
		struct unit *unit = is_listed(file, *start) ? NULL : unit_at(file, *start, NULL);
		if (unit && die_root(unit, &root))
			ranges_index(&file->unlisted, &root, *start);
	}
}

static const struct indexed_range *find_in_tables(struct debug_file *file, uint64_t address)
{
	return listed_find(file, address) ?: range_index_find(file->arena, hints_ranges(file), address);
}

static bool has_tables(struct debug_file *file)
{
	return listed_has_any(file) || hints_ranges(file)->count;
}

void directory_expect(struct debug_file *file, uint64_t address)
{
	const struct indexed_range *range = find_in_tables(file, address);

	if (range)
		file->expected = max_u64(file->expected, range->offset);
}

bool directory_inflate_ahead(struct debug_file *file)
{
	bool is_under_way = sections_expect(file->sections, file->expected);

	sections_expect_lines(file->sections, file->expected_lines);
	return is_under_way;
}

bool directory_is_dear(struct debug_file *file, uint64_t address)
{
	return file->sections[DEBUG_INFO].size >= DEAR_SIZE && has_tables(file) && !find_in_tables(file, address);
}

const struct indexed_range *directory_guess(struct debug_file *file, uint64_t address)
{
	if (!has_tables(file))
		index_unlisted(file);
	return find_in_tables(file, address) ?: range_index_find(file->arena, &file->unlisted, address);
}

static struct unit *hinted_unit(struct debug_file *file, uint64_t address)
{
	const struct indexed_range *range = range_index_find(file->arena, hints_ranges(file), address);
	struct unit *unit = range ? unit_at(file, range->offset, NULL) : NULL;
	struct die root;

	return unit && die_root(unit, &root) && ranges_cover(&root, address) ? unit : NULL;
}

struct unit *directory_unit(struct debug_file *file, uint64_t address)
{
	file->budget += BUDGET_PER_LOOKUP;
	directory_inflate_ahead(file);
	const struct indexed_range *range = listed_find(file, address);
	struct unit *hinted = range ? NULL : hinted_unit(file, address);
	if (hinted)
		return hinted;
	if (!range) {
		index_unlisted(file);
		range = range_index_find(file->arena, &file->unlisted, address);
	}
	return range ? unit_at(file, range->offset, NULL) : NULL;
}

struct unit *directory_unit_around(struct debug_file *file, uint64_t offset)
{
	find_starts(file, offset);
	size_t below = vec_count_up_to(&file->starts, offset);
	return below ? unit_at(file, file->starts.at[below - 1], NULL) : NULL;
}
