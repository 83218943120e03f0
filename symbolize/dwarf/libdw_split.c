#include "symbolize/dwarf/libdw_split.h"

#include "base/buffer.h"
#include "symbolize/dwarf/ranges.h"

enum {
	SPLIT_ID_SIZE = 8,
	LEB_BITS = 7,
	LEB_MORE = 1 << LEB_BITS,
};

/* In exactly `size` bytes, which LEB128 allows. */
static void put_leb(struct buffer *buffer, uint64_t value, size_t size)
{
	for (; size; size--, value >>= LEB_BITS)
		buffer->data[buffer->size++] = (uint8_t)(value % LEB_MORE | (size > 1 ? LEB_MORE : 0));
}

static void put_attribute(struct buffer *layout, unsigned name, unsigned form)
{
	put_leb(layout, name, 2);
	put_leb(layout, form, 2);
}

/* The unit's abbreviations, with the attributes that rewrite_unit() gives the first entry. */
static struct bytes rewrite_abbreviations(const struct unit *unit, const struct die *root)
{
	enum {
		ROOM = 64,
		LANGUAGE_SIZE = 3
	};
	struct bytes old = section_part(&unit->file->sections[DEBUG_ABBREV], unit->abbreviations_at,
					unit->parts ? unit->parts[DEBUG_ABBREV].size : UINT64_MAX);
	size_t layout_at = (size_t)(root->abbreviation.layout - old.data);
	size_t rest_at = layout_at + root->abbreviation.layout_size;

	if (!old.data || layout_at > old.size || rest_at > old.size)
		return (struct bytes){0};
	struct buffer table = {arena_array(unit->file->arena, old.size + ROOM, uint8_t), 0};
	buffer_put_bytes(&table, old.data, layout_at);
	put_attribute(&table, DW_AT_low_pc, DW_FORM_addr);
	put_attribute(&table, DW_AT_producer, DW_FORM_string);
	put_attribute(&table, DW_AT_language, DW_FORM_implicit_const);
	put_leb(&table, unit->language, LANGUAGE_SIZE);
	/* Before DWARF 5, this attribute tells libdw which kind of location lists the unit has. */
	if (unit->version < 5) {
		put_attribute(&table, DW_AT_GNU_dwo_id, DW_FORM_implicit_const);
		put_leb(&table, 1, 1);
	}
	put_leb(&table, 0, 1);
	put_leb(&table, 0, 1);
	buffer_put_bytes(&table, old.data + rest_at, old.size - rest_at);
	return (struct bytes){table.data, table.size};
}

/* The unit as an ordinary one. The ID's bytes make room for the base address, and a string of blanks takes the rest of
 * the first entry, so that no other entry moves. */
static struct bytes rewrite_unit(const struct unit *unit, const struct die *root)
{
	struct attributes each = attributes_of(root);
	struct attribute attribute;
	size_t id_in_header = unit->version >= 5 ? SPLIT_ID_SIZE : 0;

	while (attributes_next(&each, &attribute))
		;
	size_t end = each.values.offset;
	if (each.values.failed || root->values - id_in_header + unit->encoding.word >= end)
		return (struct bytes){0};

	/* The header ends with the abbreviations' offset, or before DWARF 5 with the address size behind that. */
	struct buffer copy = {arena_copy(unit->file->arena, unit->bytes.data, unit->bytes.size),
			      unit->root - id_in_header};
	memset(copy.data + copy.size - unit->offset_size - (id_in_header ? 0 : 1), 0, unit->offset_size);
	if (id_in_header)
		copy.data[copy.size - unit->offset_size - 2] = DW_UT_compile;
	buffer_put_bytes(&copy, unit->bytes.data + unit->root, root->values - unit->root);
	buffer_put_uint(&copy, unit->base_address, unit->encoding.word, unit->encoding);
	memset(copy.data + copy.size, ' ', end - copy.size);
	copy.data[end - 1] = '\0';
	return (struct bytes){copy.data, unit->bytes.size};
}

/* libdw takes a skeleton's bases only from a file that it has opened itself. So each section that has a base is cut to
 * begin there, and the base address goes into the unit. */
static Dwarf *begin_split(struct unit *unit)
{
	struct bytes contents[DEBUG_KINDS] = {0};
	struct die root;

	if (!die_root(unit, &root))
		return NULL;
	contents[DEBUG_INFO] = rewrite_unit(unit, &root);
	contents[DEBUG_ABBREV] = rewrite_abbreviations(unit, &root);
	contents[DEBUG_STR] = section_whole(&unit->file->sections[DEBUG_STR]);
	contents[DEBUG_ADDR] =
		bytes_slice(unit_section(unit->skeleton, DEBUG_ADDR), unit->skeleton->addr_base, UINT64_MAX);
	contents[DEBUG_RANGES] = ranges_old_section(unit);
	contents[DEBUG_RNGLISTS] = unit_section(unit, DEBUG_RNGLISTS);
	contents[DEBUG_STR_OFFSETS] = unit_section(unit, DEBUG_STR_OFFSETS);
	contents[DEBUG_LOCLISTS] = unit_section(unit, DEBUG_LOCLISTS);
	contents[DEBUG_LOC] = unit_section(unit, DEBUG_LOC);
	return libdw_of_sections(unit->file, contents);
}

bool libdw_split_unit(struct unit *unit, Dwarf_Die *root)
{
	if (!unit->libdw)
		unit->libdw = begin_split(unit);
	return dwarf_offdie(unit->libdw, unit->root - (unit->version >= 5 ? SPLIT_ID_SIZE : 0), root);
}
