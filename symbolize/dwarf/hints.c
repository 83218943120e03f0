#include "symbolize/dwarf/hints.h"

#include "symbolize/dwarf/die.h"

enum {
	GDB_FIRST_VERSION = 7,
	GDB_SHORTCUTS_VERSION = 9, /* the last one known */
	GDB_UNIT_SIZE = 16,
	GDB_RANGE_SIZE = 20,
	GDB_SLOT_SIZE = 8,
	GDB_UNIT_MASK = 0xffffff,
	NAMES_VERSION = 5,
	NAMES_UNIT = 1,      /* DW_IDX_compile_unit */
	NAMES_TYPE_UNIT = 2, /* DW_IDX_type_unit */
	SIGNATURE_SIZE = 8,
	MAX_STEPS = 256, /* along a chain of names, or a name's entries; past that a hint is left out */
	MAX_ABBREVIATIONS_SIZE = 4096,
};

static const struct encoding gdb_encoding = {.word = 8};

struct gdb_index {
	struct bytes units, ranges, slots, pool;
};

/* One of the indexes in .debug_names. A linker that does not merge them leaves one for each unit. */
struct name_index {
	struct unit sizes; /* for attribute_read() */
	struct bytes units, buckets, hashes, names, entry_offsets, abbreviations, entries;
};

static struct bytes contents_of(const struct debug_file *file, const char *section)
{
	return image_contents(file->image, image_section(file->image, section));
}

/* UINT64_MAX past the table's end. */
static uint64_t item(struct bytes table, uint64_t index, size_t size, struct encoding encoding)
{
	return index < table.size / size ? decode_uint(table.data + index * size, size, encoding.big_endian)
					 : UINT64_MAX;
}

static uint32_t lower_case(char character)
{
	return (uint32_t)(unsigned char)character + (character >= 'A' && character <= 'Z' ? 'a' - 'A' : 0);
}

static void add_unit(struct hinted_units *units, uint64_t offset)
{
	if (offset != UINT64_MAX && units->count < HINTS_MAX_UNITS)
		units->at[units->count++] = offset;
}

static struct gdb_index gdb_index_of(const struct debug_file *file)
{
	struct bytes whole = contents_of(file, ".gdb_index");
	struct reader header = reader_of(whole, gdb_encoding);
	uint64_t version = reader_u32(&header), units = reader_u32(&header), types = reader_u32(&header);
	uint64_t ranges = reader_u32(&header), slots = reader_u32(&header), end = reader_u32(&header);
	uint64_t pool = version == GDB_SHORTCUTS_VERSION ? reader_u32(&header) : end;

	if (version < GDB_FIRST_VERSION || version > GDB_SHORTCUTS_VERSION)
		return (struct gdb_index){0};
	return (struct gdb_index){bytes_slice(whole, units, types - units), bytes_slice(whole, ranges, slots - ranges),
				  bytes_slice(whole, slots, end - slots), bytes_slice(whole, pool, UINT64_MAX)};
}

static uint64_t gdb_unit(const struct gdb_index *index, uint64_t number)
{
	return item(index->units, number * (GDB_UNIT_SIZE / sizeof(uint64_t)), sizeof(uint64_t), gdb_encoding);
}

struct range_index *hints_ranges(struct debug_file *file)
{
	if (file->has_hinted)
		return &file->hinted;
	file->has_hinted = true;
	struct gdb_index index = gdb_index_of(file);
	for (struct reader table = reader_of(index.ranges, gdb_encoding); reader_left(&table) >= GDB_RANGE_SIZE;) {
		uint64_t start = reader_u64(&table), end = reader_u64(&table);
		uint64_t unit = gdb_unit(&index, reader_u32(&table));
		if (range_is_real(start, end) && unit < file->sections[DEBUG_INFO].size)
			vec_push(file->arena, &file->hinted, (struct indexed_range){start, end, unit});
	}
	return &file->hinted;
}

static void search_gdb_index(const struct gdb_index *index, const char *name, struct hinted_units *units)
{
	uint32_t hash = 0, mask = (uint32_t)(index->slots.size / GDB_SLOT_SIZE - 1);

	for (const char *next = name; *next; next++)
		hash = hash * 67 + lower_case(*next) - 113;
	for (uint32_t probe = 0; probe < MAX_STEPS; probe++) {
		uint64_t place = (hash + probe * (hash * 17 | 1)) & mask;
		struct reader slot = reader_at(index->slots, place * GDB_SLOT_SIZE, gdb_encoding);
		uint32_t name_at = reader_u32(&slot), list_at = reader_u32(&slot);
		if (!name_at && !list_at)
			return;
		if (strcmp(bytes_string(index->pool, name_at) ?: "", name) != 0)
			continue;
		struct reader list = reader_at(index->pool, list_at, gdb_encoding);
		for (uint64_t left = min_u64(reader_u32(&list), MAX_STEPS); left && reader_left(&list); left--)
			add_unit(units, gdb_unit(index, reader_u32(&list) & GDB_UNIT_MASK));
		return;
	}
}

/* Reads the next index of the section. */
static bool read_name_index(struct reader *section, struct name_index *index)
{
	uint64_t length = reader_u32(section), size = length == UINT32_MAX ? 8 : 4;
	struct reader rest =
		reader_of(reader_bytes(section, size == 8 ? reader_u64(section) : length), section->encoding);
	uint16_t version = reader_u16(&rest);

	reader_u16(&rest); /* padding */
	uint64_t units = reader_u32(&rest), local_types = reader_u32(&rest), foreign_types = reader_u32(&rest);
	uint64_t buckets = reader_u32(&rest), names = reader_u32(&rest), abbreviations_size = reader_u32(&rest);
	reader_skip(&rest, ((uint64_t)reader_u32(&rest) + 3) / 4 * 4); /* the augmentation */
	index->sizes = (struct unit){.version = version, .offset_size = (uint8_t)size, .encoding = rest.encoding};
	index->units = reader_bytes(&rest, units * size);
	reader_skip(&rest, local_types * size + foreign_types * SIGNATURE_SIZE);
	index->buckets = reader_bytes(&rest, buckets * sizeof(uint32_t));
	index->hashes = reader_bytes(&rest, buckets ? names * sizeof(uint32_t) : 0);
	index->names = reader_bytes(&rest, names * size);
	index->entry_offsets = reader_bytes(&rest, names * size);
	index->abbreviations = bytes_slice(reader_bytes(&rest, abbreviations_size), 0, MAX_ABBREVIATIONS_SIZE);
	index->entries = reader_bytes(&rest, reader_left(&rest));
	return !rest.failed && version == NAMES_VERSION;
}

/* The pairs of a meaning and a form that entries with the code have. The reader has failed if there are none. */
static struct reader layout_of(const struct name_index *index, uint64_t code)
{
	struct reader table = reader_of(index->abbreviations, index->sizes.encoding);

	for (uint64_t next; (next = reader_uleb(&table));) {
		reader_uleb(&table); /* the tag */
		if (next == code)
			return table;
		for (bool more = true; more;) {
			more = reader_uleb(&table);
			reader_uleb(&table);
		}
	}
	return (struct reader){.failed = true};
}

static void add_entries(struct name_index *index, uint64_t offset, struct hinted_units *units)
{
	struct reader entries = reader_at(index->entries, offset, index->sizes.encoding);

	for (unsigned i = 0; i < HINTS_MAX_UNITS; i++) {
		struct reader layout = layout_of(index, reader_uleb(&entries));
		uint64_t unit = 0;
		bool in_type_unit = false;
		for (uint64_t meaning; (meaning = reader_uleb(&layout));) {
			struct attribute attribute = {.unit = &index->sizes, .form = (uint32_t)reader_uleb(&layout)};
			attribute_read(&entries, &attribute);
			unit = meaning == NAMES_UNIT ? attribute.value : unit;
			in_type_unit |= meaning == NAMES_TYPE_UNIT;
		}
		if (layout.failed || entries.failed)
			return;
		if (!in_type_unit)
			add_unit(units, item(index->units, unit, index->sizes.offset_size, entries.encoding));
	}
}

static void search_name_index(struct debug_file *file, struct name_index *index, const char *name, uint32_t hash,
			      struct hinted_units *units)
{
	struct encoding encoding = index->sizes.encoding;
	size_t buckets = index->buckets.size / sizeof hash, size = index->sizes.offset_size;

	if (!buckets)
		return;
	/* Names count from 1, and those of a bucket are together. */
	uint64_t first = item(index->buckets, hash % buckets, sizeof hash, encoding) - 1;
	for (uint64_t i = first; i - first < MAX_STEPS; i++) {
		uint64_t other = item(index->hashes, i, sizeof hash, encoding);
		if (other == UINT64_MAX || other % buckets != hash % buckets)
			return;
		const char *text = other == hash ? section_string(&file->sections[DEBUG_STR],
								  item(index->names, i, size, encoding))
						 : NULL;
		if (text && strcmp(text, name) == 0) {
			add_entries(index, item(index->entry_offsets, i, size, encoding), units);
			return;
		}
	}
}

struct hinted_units hints_units(struct debug_file *file, const char *name)
{
	struct reader section = reader_of(contents_of(file, ".debug_names"), file->image->header.encoding);
	struct gdb_index gdb_index = gdb_index_of(file);
	struct hinted_units units = {0};
	struct name_index index;
	uint32_t hash = 5381;

	for (const char *next = name; *next; next++)
		hash = hash * 33 + lower_case(*next);
	search_gdb_index(&gdb_index, name, &units);
	while (units.count < HINTS_MAX_UNITS && read_name_index(&section, &index))
		search_name_index(file, &index, name, hash, &units);
	sort_by_key(file->arena, units.at, units.count, sizeof *units.at);
	return units;
}
