#include "symbolize/dwarf/abbreviations.h"

#include "symbolize/dwarf/forms.h"

enum {
	MAX_LAYOUT_SIZE = 512, /* compilers stay below 100 bytes */
	WINDOW = 4096,
};

struct abbreviations *abbreviations_for(const struct unit *unit, uint64_t offset)
{
	struct debug_file *file = unit->file;
	/* The sizes of forms depend on the unit. */
	uint64_t key = offset << 3 | (uint64_t)(unit->version == 2) << 2 | (uint64_t)(unit->offset_size == 8) << 1 |
		       (unit->encoding.word == 8);
	struct abbreviations *table = map_get(&file->abbreviations, key);

	if (!table) {
		table = arena_new(file->arena, struct abbreviations);
		table->next = offset;
		map_put(file->arena, &file->abbreviations, key, table);
	}
	return table;
}

static inline void add_form(const struct unit *unit, struct abbreviation *abbreviation, uint64_t name, uint64_t form)
{
	int size = forms_size(unit, form);

	abbreviation->irregular |= abbreviation->has_sibling || (name == DW_AT_sibling && form != DW_FORM_ref4);
	abbreviation->has_sibling |= name == DW_AT_sibling;
	abbreviation->has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
	if (size >= 0) {
		abbreviation->rest_size = (uint16_t)(abbreviation->rest_size + size);
	} else if (abbreviation->stride_count < ABBREVIATION_MAX_STRIDES && abbreviation->rest_size <= UINT8_MAX &&
		   form <= UINT8_MAX && form != DW_FORM_indirect) {
		abbreviation->strides[abbreviation->stride_count++] =
			(struct stride){(uint8_t)abbreviation->rest_size, (uint8_t)form};
		abbreviation->rest_size = 0;
	} else {
		abbreviation->irregular = true;
	}
}

static void measure(const struct unit *unit, struct abbreviation *kept)
{
	struct abbreviation abbreviation = *kept;
	struct reader reader = reader_of((struct bytes){kept->layout, kept->layout_size}, unit->encoding);

	for (bool skippable = true;;) {
		if (skippable) {
			abbreviation.layout_before_code = (uint16_t)reader.offset;
			abbreviation.values_before_code = abbreviation.rest_size;
		}
		uint64_t name = reader_uleb(&reader), form = reader_uleb(&reader);
		if (!name && !form)
			break;
		if (form == DW_FORM_implicit_const)
			reader_sleb(&reader);
		add_form(unit, &abbreviation, name, form);
		skippable &= !abbreviation.has_code && name != DW_AT_high_pc && !abbreviation.stride_count &&
			     !abbreviation.irregular;
	}
	abbreviation.is_measured = true;
	*kept = abbreviation;
}

static inline bool read_abbreviation(struct reader *reader, struct abbreviation *abbreviation)
{
	uint64_t tag = reader_uleb(reader);
	bool has_children = reader_u8(reader);
	size_t start = reader->offset;

	for (uint64_t name = 1, form = 1; name || form;) {
		name = reader_uleb(reader);
		form = reader_uleb(reader);
		if (form == DW_FORM_implicit_const)
			reader_uleb(reader);
	}
	*abbreviation = (struct abbreviation){reader->bytes.data + start, (uint16_t)(reader->offset - start),
					      tag <= UINT16_MAX ? (uint16_t)tag : 0, .has_children = has_children};
	return !reader->failed && reader->offset - start <= MAX_LAYOUT_SIZE;
}

static struct abbreviation *known(const struct abbreviations *table, uint64_t code)
{
	return code - 1 < table->in_order.count ? &table->in_order.at[code - 1] : map_get(&table->others, code);
}

/* Reads on to the code, or until the next abbreviation might not fit into the window. */
static void read_window(const struct unit *unit, uint64_t wanted)
{
	struct debug_file *file = unit->file;
	struct abbreviations *table = unit->abbreviations;
	struct reader reader =
		reader_of(section_part(&file->sections[DEBUG_ABBREV], table->next, WINDOW), unit->encoding);
	struct abbreviation abbreviation;

	for (uint64_t code = 0; code != wanted && reader.offset < WINDOW - 2 * MAX_LAYOUT_SIZE;) {
		code = reader_uleb(&reader);
		table->ended = !code || !read_abbreviation(&reader, &abbreviation) || !debug_file_spend(file);
		if (table->ended)
			return;
		if (code == table->in_order.count + 1)
			vec_push(file->arena, &table->in_order, abbreviation);
		else
			map_put(file->arena, &table->others, code,
				arena_copy(file->arena, &abbreviation, sizeof abbreviation));
	}
	table->next += reader.offset;
}

const struct abbreviation *abbreviations_find(const struct unit *unit, uint64_t code)
{
	struct abbreviation *found;

	while (!(found = known(unit->abbreviations, code)) && !unit->abbreviations->ended)
		read_window(unit, code);
	unit->file->damaged |= !found;
	if (found && !found->is_measured)
		measure(unit, found);
	return found;
}
