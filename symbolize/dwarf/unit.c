#include "symbolize/dwarf/unit.h"

#include "symbolize/dwarf/die.h"

enum {
	TYPE_SIGNATURE_SIZE = 8,
};

static bool read_header(struct unit *unit)
{
	struct debug_file *file = unit->file;
	struct reader reader = section_table(&file->sections[DEBUG_INFO], unit->offset, file->image->header.encoding,
					     &unit->offset_size);

	unit->bytes = reader.bytes;
	unit->encoding = reader.encoding;
	unit->version = reader_u16(&reader);
	unit->type = unit->version >= 5 ? reader_u8(&reader) : DW_UT_compile;
	if (unit->version >= 5)
		unit->encoding.word = reader_u8(&reader);
	unit->abbreviations_at =
		reader_uint(&reader, unit->offset_size) + (unit->parts ? unit->parts[DEBUG_ABBREV].offset : 0);
	if (unit->version < 5)
		unit->encoding.word = reader_u8(&reader);
	if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
		unit->split_id = reader_u64(&reader);
	if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
		reader_skip(&reader, TYPE_SIGNATURE_SIZE + (uint64_t)unit->offset_size);
	unit->root = (uint32_t)reader.offset;
	return !reader.failed && unit->version >= 2 && unit->version <= 5 && unit->bytes.size <= INT32_MAX &&
	       (unit->encoding.word == 4 || unit->encoding.word == 8);
}

/* Where no attribute gives a base, it lies behind the header of the section's first table. */
static void set_default_bases(struct unit *unit)
{
	unsigned length_size = unit->offset_size == 8 ? 12 : 4;

	if (unit->version < 5)
		return;
	unit->str_offsets_base = unit->addr_base = length_size + 4;
	unit->ranges_base = unit->locations_base = length_size + 8;
}

static bool read_root(struct unit *unit)
{
	struct attribute attribute, low_pc = {0};
	struct die root;
	bool names_split = false;

	if (!die_root(unit, &root))
		return false;
	set_default_bases(unit);
	for (struct attributes each = attributes_of(&root); attributes_next(&each, &attribute);) {
		switch (attribute.name) {
		case DW_AT_low_pc:
			low_pc = attribute;
			break;
		case DW_AT_addr_base:
		case DW_AT_GNU_addr_base:
			unit->addr_base = attribute.value;
			break;
		case DW_AT_str_offsets_base:
			unit->str_offsets_base = attribute.value;
			break;
		case DW_AT_rnglists_base:
			unit->ranges_base = attribute.value;
			break;
		case DW_AT_loclists_base:
			unit->locations_base = attribute.value;
			break;
		case DW_AT_language:
			unit->language = attribute.value;
			break;
		case DW_AT_GNU_dwo_id:
			unit->split_id = attribute.value;
			break;
		case DW_AT_GNU_dwo_name:
			names_split = true;
			break;
		default:
			break;
		}
	}
	if (names_split && unit->version < 5)
		unit->type = DW_UT_skeleton;
	attribute_address(&low_pc, &unit->base_address);
	return true;
}

struct unit *unit_at(struct debug_file *file, uint64_t offset, const struct package_part *parts)
{
	struct unit *unit = map_get(&file->units, offset);

	if (!unit) {
		unit = arena_new(file->arena, struct unit);
		*unit = (struct unit){.file = file, .offset = offset, .parts = parts};
		map_put(file->arena, &file->units, offset, unit);
		if (read_header(unit))
			unit->abbreviations = abbreviations_for(unit, unit->abbreviations_at);
		if (unit->abbreviations && !read_root(unit))
			unit->abbreviations = NULL;
		file->damaged |= !unit->abbreviations;
	}
	return unit->abbreviations ? unit : NULL;
}
