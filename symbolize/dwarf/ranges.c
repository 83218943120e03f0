#include "symbolize/dwarf/ranges.h"

enum {
	WINDOW_SIZE = 1024,
	MAX_ITEM_SIZE = 32,
};

struct bytes ranges_old_section(const struct unit *unit)
{
	if (!unit->skeleton)
		return unit_section(unit, DEBUG_RANGES);
	return bytes_slice(unit_section(unit->skeleton, DEBUG_RANGES), unit->ranges_base, UINT64_MAX);
}

static enum debug_kind kind_of_list(const struct attribute *attribute)
{
	if (attribute->name == DW_AT_ranges)
		return attribute->unit->version < 5 ? DEBUG_RANGES : DEBUG_RNGLISTS;
	return attribute->unit->version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS;
}

static bool is_indexed(const struct attribute *attribute)
{
	return attribute->form == DW_FORM_rnglistx || attribute->form == DW_FORM_loclistx;
}

static struct reader list_of(const struct attribute *attribute)
{
	const struct unit *unit = attribute->unit;
	enum debug_kind kind = kind_of_list(attribute);
	struct reader list =
		reader_of(kind == DEBUG_RANGES ? ranges_old_section(unit) : unit_section(unit, kind), unit->encoding);
	uint64_t base = kind == DEBUG_LOCLISTS ? unit->locations_base : unit->ranges_base;

	if (is_indexed(attribute)) {
		reader_seek(&list, base + attribute->value * unit->offset_size);
		reader_seek(&list, base + reader_uint(&list, unit->offset_size));
	} else {
		reader_seek(&list, attribute->value);
	}
	return list;
}

static void move_window(struct die_ranges *ranges, uint64_t offset)
{
	ranges->window_at = offset;
	ranges->list = reader_of(section_part(ranges->section, offset, WINDOW_SIZE), ranges->unit->encoding);
}

static void open_list(struct die_ranges *ranges, const struct attribute *attribute)
{
	struct unit *unit = ranges->unit;

	if (unit->parts || unit->skeleton || is_indexed(attribute)) {
		ranges->section = NULL;
		ranges->list = list_of(attribute);
		return;
	}
	ranges->section = &unit->file->sections[kind_of_list(attribute)];
	move_window(ranges, attribute->value);
}

struct die_ranges ranges_of(const struct die *die)
{
	struct die_ranges ranges = {.unit = die->unit, .base = die->unit->base_address};
	struct attribute attribute, high_pc = {0};
	bool has_start = false;

	if (!die->abbreviation.has_code)
		return ranges;
	struct attributes each = attributes_of(die);
	reader_skip(&each.layout, die->abbreviation.layout_before_code);
	reader_skip(&each.values, die->abbreviation.values_before_code);
	while (!(has_start && high_pc.name) && attributes_next(&each, &attribute)) {
		if (attribute.name == DW_AT_low_pc)
			has_start = attribute_address(&attribute, &ranges.start);
		else if (attribute.name == DW_AT_high_pc)
			high_pc = attribute;
		else if (attribute.name == DW_AT_ranges)
			open_list(&ranges, &attribute);
	}
	ranges.single = has_start && high_pc.name;
	if (ranges.single && !attribute_address(&high_pc, &ranges.end))
		ranges.end = ranges.start + high_pc.value;
	return ranges;
}

/* Each of these reads an item of a list, and returns whether that was a range. At the end the reader fails. */
static bool read_old_item(struct die_ranges *ranges)
{
	struct reader *list = &ranges->list;
	uint64_t first = reader_word(list), second = reader_word(list);

	if (!first && !second)
		reader_fail(list);
	if (first == word_mask(list->encoding)) {
		ranges->base = second;
		return false;
	}
	ranges->start = ranges->base + first;
	ranges->end = ranges->base + second;
	return true;
}

static uint64_t read_indexed(struct die_ranges *ranges)
{
	uint64_t address;

	if (!unit_address(ranges->unit, reader_uleb(&ranges->list), &address))
		reader_fail(&ranges->list);
	return address;
}

static bool read_item(struct die_ranges *ranges, unsigned kind)
{
	struct reader *list = &ranges->list;

	switch (kind) {
	case DW_RLE_base_addressx:
	case DW_RLE_base_address:
		ranges->base = kind == DW_RLE_base_address ? reader_word(list) : read_indexed(ranges);
		return false;
	case DW_RLE_offset_pair:
		ranges->start = ranges->base + reader_uleb(list);
		ranges->end = ranges->base + reader_uleb(list);
		return ranges->base != word_mask(list->encoding);
	case DW_RLE_startx_endx:
		ranges->start = read_indexed(ranges);
		ranges->end = read_indexed(ranges);
		return true;
	case DW_RLE_start_end:
		ranges->start = reader_word(list);
		ranges->end = reader_word(list);
		return true;
	case DW_RLE_startx_length:
	case DW_RLE_start_length:
		ranges->start = kind == DW_RLE_start_length ? reader_word(list) : read_indexed(ranges);
		ranges->end = ranges->start + reader_uleb(list);
		return true;
	default:
		reader_fail(list);
		return false;
	}
}

static bool has_more(const struct die_ranges *ranges)
{
	const struct unit *unit = ranges->unit;

	return reader_left(&ranges->list) && debug_file_spend(unit->skeleton ? unit->skeleton->file : unit->file);
}

bool ranges_next(struct die_ranges *ranges)
{
	if (ranges->single) {
		ranges->single = false;
		ranges->list = (struct reader){0};
		return range_is_real(ranges->start, ranges->end);
	}
	while (has_more(ranges)) {
		bool is_range =
			ranges->unit->version < 5 ? read_old_item(ranges) : read_item(ranges, reader_u8(&ranges->list));
		if (ranges->list.failed)
			break;
		if (ranges->section && ranges->list.offset > WINDOW_SIZE - MAX_ITEM_SIZE)
			move_window(ranges, ranges->window_at + ranges->list.offset);
		if (is_range && range_is_real(ranges->start, ranges->end))
			return true;
	}
	return false;
}

bool ranges_cover(const struct die *die, uint64_t address)
{
	for (struct die_ranges each = ranges_of(die); ranges_next(&each);)
		if (address >= each.start && address < each.end)
			return true;
	return false;
}

/* The start of an item in a list of locations. Returns whether an expression follows. */
static bool read_location_item(struct die_ranges *ranges)
{
	enum {
		GNU_VIEW_PAIR = 9
	};
	struct reader *list = &ranges->list;
	bool is_old = ranges->unit->version < 5;

	if (is_old && !ranges->unit->skeleton)
		return read_old_item(ranges);
	unsigned kind = reader_u8(list);
	ranges->start = ranges->end = 0;
	if (kind == GNU_VIEW_PAIR) {
		reader_uleb(list);
		reader_uleb(list);
		return false;
	}
	/* GNU's split units had the first kinds before DWARF 5 did, with a length of four bytes. */
	if (is_old && kind == DW_LLE_startx_length) {
		ranges->start = read_indexed(ranges);
		ranges->end = ranges->start + reader_u32(list);
		return true;
	}
	/* No compiler writes a default location. The kinds behind that one are numbered one higher than for ranges. */
	if (kind != DW_LLE_default_location && !read_item(ranges, kind - (kind > DW_LLE_default_location)))
		ranges->end = 0;
	return kind != DW_LLE_base_addressx && kind != DW_LLE_base_address;
}

struct bytes ranges_expression_at(const struct attribute *location, uint64_t address)
{
	struct die_ranges ranges = {.unit = location->unit, .base = location->unit->base_address};

	if (location->form != DW_FORM_sec_offset && location->form != DW_FORM_loclistx &&
	    location->form != DW_FORM_data4 && location->form != DW_FORM_data8)
		return location->block;
	for (open_list(&ranges, location); has_more(&ranges);) {
		bool has_expression = read_location_item(&ranges);
		uint64_t size = !has_expression            ? 0
				: ranges.unit->version < 5 ? reader_u16(&ranges.list)
							   : reader_uleb(&ranges.list);
		uint64_t offset = ranges.window_at + ranges.list.offset;
		if (ranges.list.failed || size > UINT32_MAX)
			break;
		if (has_expression && address >= ranges.start && address < ranges.end)
			return ranges.section ? section_part(ranges.section, offset, size)
					      : reader_bytes(&ranges.list, size);
		if (ranges.section)
			move_window(&ranges, offset + size);
		else
			reader_skip(&ranges.list, size);
	}
	return (struct bytes){0};
}

/* Nearly every function of gcc's has an address and then a size of one word. */
static bool read_plain_range(const struct die *die, struct indexed_range *range)
{
	const struct abbreviation *abbreviation = &die->abbreviation;
	struct encoding encoding = die->unit->encoding;
	const uint8_t plain[] = {DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc,
				 encoding.word == 8 ? DW_FORM_data8 : DW_FORM_data4};
	size_t at = (size_t)die->values + abbreviation->values_before_code;

	if (abbreviation->layout_before_code + sizeof plain > abbreviation->layout_size ||
	    memcmp(abbreviation->layout + abbreviation->layout_before_code, plain, sizeof plain) != 0 ||
	    at + 2 * (size_t)encoding.word > die->unit->bytes.size)
		return false;
	range->start = decode_uint(die->unit->bytes.data + at, encoding.word, encoding.big_endian);
	range->end = range->start +
		     decode_uint(die->unit->bytes.data + at + encoding.word, encoding.word, encoding.big_endian);
	return true;
}

void ranges_index(struct range_index *index, const struct die *die, uint64_t offset)
{
	struct arena *arena = die->unit->file->arena;
	struct indexed_range range = {.offset = offset};

	if (!read_plain_range(die, &range))
		for (struct die_ranges each = ranges_of(die); ranges_next(&each);)
			vec_push(arena, index, (struct indexed_range){each.start, each.end, offset});
	else if (range_is_real(range.start, range.end))
		vec_push(arena, index, range);
}
