#include "symbolize/dwarf/die.h"

#include "symbolize/dwarf/strings.h"

static inline void read_varying(struct reader *reader, struct attribute *attribute)
{
	switch (attribute->form) {
	case DW_FORM_string: {
		size_t start = reader->offset;
		reader_string(reader);
		attribute->block =
			reader->failed ? (struct bytes){0} : bytes_slice(reader->bytes, start, reader->offset - start);
		break;
	}
	case DW_FORM_sdata:
		attribute->value = (uint64_t)reader_sleb(reader);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		attribute->value = reader_uleb(reader);
		break;
	case DW_FORM_block1:
		attribute->block = reader_bytes(reader, reader_u8(reader));
		break;
	case DW_FORM_block2:
		attribute->block = reader_bytes(reader, reader_u16(reader));
		break;
	case DW_FORM_block4:
		attribute->block = reader_bytes(reader, reader_u32(reader));
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		attribute->block = reader_bytes(reader, reader_uleb(reader));
		break;
	default:
		reader_fail(reader);
	}
}

void attribute_read(struct reader *reader, struct attribute *attribute)
{
	if (attribute->form == DW_FORM_indirect)
		attribute->form = (uint32_t)reader_uleb(reader);
	int size = forms_size(attribute->unit, attribute->form);

	attribute->value = attribute->form == DW_FORM_flag_present;
	attribute->block = (struct bytes){0};
	if (size < 0)
		read_varying(reader, attribute);
	else if (size > (int)sizeof attribute->value)
		attribute->block = reader_bytes(reader, (size_t)size);
	else if (size)
		attribute->value = reader_uint(reader, (size_t)size);
}

/* Where the entry's attributes end, or 0 if they are damaged. Sets `sibling` if the entry names one. */
static size_t read_past(const struct die *die, uint64_t *sibling)
{
	struct attributes each = attributes_of(die);
	struct attribute attribute;

	while (attributes_next(&each, &attribute))
		if (attribute.name == DW_AT_sibling && forms_is_near_reference(attribute.form))
			*sibling = attribute.value;
	return each.values.failed ? 0 : each.values.offset;
}

/* The same for a regular abbreviation, whose values begin at the offset. */
static inline __attribute__((always_inline)) size_t
stride_past(const struct unit *unit, const struct abbreviation *abbreviation, size_t offset, uint64_t *sibling)
{
	struct bytes bytes = unit->bytes;

	for (unsigned i = 0; i < abbreviation->stride_count; i++) {
		offset += abbreviation->strides[i].fixed_size;
		if (abbreviation->strides[i].form == DW_FORM_exprloc && offset < bytes.size &&
		    bytes.data[offset] < 0x80) {
			offset += 1u + bytes.data[offset];
			continue;
		}
		struct reader values = reader_at(bytes, offset, unit->encoding);
		read_varying(&values, &(struct attribute){.form = abbreviation->strides[i].form});
		if (values.failed)
			return 0;
		offset = values.offset;
	}
	offset += abbreviation->rest_size;
	if (offset > bytes.size)
		return 0;
	if (abbreviation->has_sibling)
		*sibling = decode_uint(bytes.data + offset - 4, 4, unit->encoding.big_endian);
	return offset;
}

static inline const struct abbreviation *abbreviation_of(const struct unit *unit, uint64_t code)
{
	const struct abbreviations *table = unit->abbreviations;

	return code <= table->in_order.count && table->in_order.at[code - 1].is_measured
		       ? &table->in_order.at[code - 1]
		       : abbreviations_find(unit, code);
}

enum entry {
	ENTRY_READ,
	ENTRY_NULL, /* the end of a list of children; only `values` is set */
	ENTRY_DAMAGED
};

static inline __attribute__((always_inline)) enum entry read_entry(struct unit *unit, uint64_t offset, struct die *die)
{
	struct reader reader = reader_at(unit->bytes, offset, unit->encoding);
	uint64_t code = reader_uleb(&reader);

	if (reader.failed || offset < unit->root)
		return ENTRY_DAMAGED;
	die->values = (uint32_t)reader.offset;
	if (!code)
		return ENTRY_NULL;
	const struct abbreviation *abbreviation = abbreviation_of(unit, code);
	if (!abbreviation)
		return ENTRY_DAMAGED;
	die->unit = unit;
	die->offset = (uint32_t)offset;
	die->abbreviation = *abbreviation;
	return ENTRY_READ;
}

/* Moves to the next entry, or the end of a list, that is reached without entering the children, where an attribute
 * allows that and `enter` is not set. Adds to `depth` if the children were entered. */
static inline __attribute__((always_inline)) enum entry step(struct die *die, bool enter, unsigned *depth)
{
	const struct abbreviation *abbreviation = &die->abbreviation;
	uint64_t sibling = 0, end = abbreviation->irregular
					    ? read_past(die, &sibling)
					    : stride_past(die->unit, abbreviation, die->values, &sibling);

	if (!enter && end && sibling >= end && sibling < die->unit->bytes.size)
		end = sibling;
	else
		*depth += abbreviation->has_children;
	return read_entry(die->unit, end, die);
}

/* Moves to what follows the entry and its children. */
static enum entry step_over(struct die *die)
{
	unsigned depth = 0;
	enum entry entry = step(die, false, &depth);

	while (depth && entry != ENTRY_DAMAGED) {
		if (entry == ENTRY_READ) {
			entry = step(die, false, &depth);
		} else {
			depth--;
			entry = read_entry(die->unit, die->values, die);
		}
	}
	return entry;
}

bool die_at(struct unit *unit, uint64_t offset, struct die *die)
{
	return read_entry(unit, offset, die) == ENTRY_READ;
}

bool die_root(struct unit *unit, struct die *root)
{
	return die_at(unit, unit->root, root);
}

bool die_child(const struct die *die, struct die *child)
{
	unsigned depth = 0;

	*child = *die;
	return die->abbreviation.has_children && step(child, true, &depth) == ENTRY_READ;
}

bool die_sibling(const struct die *die, struct die *sibling)
{
	*sibling = *die;
	return step_over(sibling) == ENTRY_READ;
}

bool die_walk(struct die *die, bool enter, unsigned *depth)
{
	if (!*depth && !(enter && die->abbreviation.has_children))
		return false;
	enum entry entry = enter ? step(die, true, depth) : step_over(die);
	while (entry == ENTRY_NULL && --*depth)
		entry = read_entry(die->unit, die->values, die);
	return entry == ENTRY_READ;
}

void die_survey(struct unit *unit, bool thorough, struct die_surveyor *surveyor)
{
	enum {
		PREFETCH_DISTANCE = 1024
	};
	struct reader reader = reader_at(unit->bytes, unit->root, unit->encoding);
	size_t next_landmark = DIE_LANDMARK_DISTANCE;
	unsigned depth = 0;

	do {
		size_t offset = reader.offset;
		uint64_t code = reader_uleb(&reader), sibling = 0;
		if (!code) {
			depth -= depth > 0;
			continue;
		}
		const struct abbreviation *abbreviation = abbreviation_of(unit, code);
		if (!abbreviation)
			return;
		__builtin_prefetch((const void *)((uintptr_t)unit->bytes.data + offset + PREFETCH_DISTANCE));
#define DIE (&(struct die){unit, (uint32_t)offset, (uint32_t)reader.offset, *abbreviation})
		if (abbreviation->has_code && abbreviation->tag == DW_TAG_subprogram)
			surveyor->function(surveyor, DIE);
		size_t end = abbreviation->irregular ? read_past(DIE, &sibling)
						     : stride_past(unit, abbreviation, reader.offset, &sibling);
#undef DIE
		if (!end)
			return;
		if (offset >= next_landmark && depth == 1) {
			vec_push(unit->file->arena, surveyor->landmarks, offset);
			next_landmark = offset + DIE_LANDMARK_DISTANCE;
		}
		bool skips = sibling >= end && sibling < unit->bytes.size && !thorough && depth &&
			     abbreviation->tag != DW_TAG_namespace && abbreviation->tag != DW_TAG_module;
		depth += !skips && abbreviation->has_children;
		reader.offset = skips ? (size_t)sibling : end;
	} while (depth && !reader.failed);
}

bool die_attribute(const struct die *die, unsigned name, struct attribute *attribute)
{
	for (struct attributes each = attributes_of(die); attributes_next(&each, attribute);)
		if (attribute->name == name)
			return true;
	return false;
}

uint64_t die_number(const struct die *die, unsigned name)
{
	struct attribute attribute;

	return die_attribute(die, name, &attribute) ? attribute.value : 0;
}

static const char *indexed_string(const struct unit *unit, uint64_t index)
{
	struct reader table = reader_at(unit_section(unit, DEBUG_STR_OFFSETS),
					unit->str_offsets_base + index * unit->offset_size, unit->encoding);
	uint64_t offset = reader_uint(&table, unit->offset_size);

	return table.failed ? NULL : strings_at(unit->file, offset);
}

const char *attribute_string(const struct attribute *attribute)
{
	struct debug_file *file = attribute->unit->file;

	switch (attribute->form) {
	case DW_FORM_string:
		return (const char *)attribute->block.data;
	case DW_FORM_strp:
		return strings_at(file, attribute->value);
	case DW_FORM_line_strp:
		return section_string(&file->sections[DEBUG_LINE_STR], attribute->value);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		file = debug_file_shared(file);
		return file ? strings_at(file, attribute->value) : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return indexed_string(attribute->unit, attribute->value);
	default:
		return NULL;
	}
}

bool unit_address(const struct unit *unit, uint64_t index, uint64_t *address)
{
	const struct unit *holder = unit->skeleton ? unit->skeleton : unit;
	struct reader table = reader_at(unit_section(holder, DEBUG_ADDR),
					holder->addr_base + index * unit->encoding.word, unit->encoding);

	*address = reader_word(&table);
	return !table.failed;
}

bool attribute_address(const struct attribute *attribute, uint64_t *address)
{
	switch (attribute->form) {
	case DW_FORM_addr:
		*address = attribute->value;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return unit_address(attribute->unit, attribute->value, address);
	default:
		return false;
	}
}
