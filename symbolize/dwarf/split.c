#include "symbolize/dwarf/split.h"

#include "symbolize/dwarf/die.h"

enum {
	INDEX_HEADER_SIZE = 16,
	MAX_COLUMNS = 16,
};

/* A package's table of units: IDs by hash, their rows, the sections of the columns, then offsets and sizes by row. */
struct package_index {
	struct reader reader;
	bool gnu;
	uint64_t columns, rows, slots;
};

static uint64_t number_at(const struct package_index *index, uint64_t offset, size_t size)
{
	struct reader reader = index->reader;

	reader_seek(&reader, INDEX_HEADER_SIZE + offset);
	return reader_uint(&reader, size);
}

/* Counts from 1, and is 0 for an ID that is not there. */
static uint64_t row_of(const struct package_index *index, uint64_t id)
{
	uint64_t mask = index->slots - 1, slot = id & mask;

	for (uint64_t tried = 0; tried < index->slots; tried++, slot = (slot + (id >> 32 | 1)) & mask) {
		uint64_t row = number_at(index, index->slots * 8 + slot * 4, 4);
		if (!row || number_at(index, slot * 8, 8) == id)
			return row;
	}
	return 0;
}

static enum debug_kind kind_of_column(const struct package_index *index, uint64_t section)
{
	switch (section) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_LINE:
		return DEBUG_LINE;
	case DW_SECT_LOCLISTS:
		return index->gnu ? DEBUG_LOC : DEBUG_LOCLISTS;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return index->gnu ? DEBUG_KINDS : DEBUG_RNGLISTS;
	default:
		return DEBUG_KINDS;
	}
}

static struct unit *find_in_package(struct debug_file *file, uint64_t id)
{
	struct package_index index = {
		.reader = reader_of(section_whole(&file->sections[DEBUG_CU_INDEX]), file->image->header.encoding)};

	index.gnu = reader_u32(&index.reader) == 2;
	index.columns = reader_u32(&index.reader);
	index.rows = reader_u32(&index.reader);
	index.slots = reader_u32(&index.reader);
	uint64_t row = row_of(&index, id), headings = index.slots * 12, row_size = index.columns * 4;
	if (!row || row > index.rows || index.columns > MAX_COLUMNS)
		return NULL;

	struct package_part *parts = arena_array(file->arena, DEBUG_KINDS + 1, struct package_part);
	for (uint64_t cell = headings; cell < headings + row_size; cell += 4)
		parts[kind_of_column(&index, number_at(&index, cell, 4))] = (struct package_part){
			number_at(&index, cell + row * row_size, 4),
			number_at(&index, cell + (index.rows + row) * row_size, 4),
		};
	return unit_at(file, parts[DEBUG_INFO].offset, parts);
}

static struct unit *find_in_object(struct debug_file *file, uint64_t id)
{
	struct unit *unit = unit_at(file, 0, NULL);

	while (unit && unit->split_id != id)
		unit = unit_at(file, unit->offset + unit->bytes.size, NULL);
	return unit;
}

struct unit *split_find(struct debug_file *file, struct unit *skeleton)
{
	uint64_t id = skeleton->split_id;
	struct unit *unit = file->sections[DEBUG_CU_INDEX].size ? find_in_package(file, id) : find_in_object(file, id);
	struct die root;

	if (!unit || unit->split_id != id || !die_root(skeleton, &root))
		return NULL;
	unit->type = DW_UT_split_compile;
	unit->skeleton = skeleton;
	unit->base_address = skeleton->base_address;
	if (unit->version < 5)
		unit->ranges_base = die_number(&root, DW_AT_GNU_ranges_base);
	return unit;
}
