#include "symbolize/locations.h"

#include "process/machine.h"
#include "symbolize/debug_info.h"
#include "symbolize/dwarf/assembly.h"
#include "symbolize/dwarf/directory.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/index_ahead.h"
#include "symbolize/dwarf/lines.h"
#include "symbolize/language.h"

struct lookup {
	uint64_t unit_offset;
	struct unit *unit;
	struct place *place;
};

static void set_file(struct location *location, struct unit *unit, uint64_t number)
{
	location->file = lines_file(unit, number);
	location->md5 = lines_md5(unit, number);
}

static struct location location_of_call(struct unit *unit, const struct die *call)
{
	struct location location = {0};
	struct attribute attribute;

	for (struct attributes each = attributes_of(call); attributes_next(&each, &attribute);) {
		if (attribute.name == DW_AT_call_file)
			set_file(&location, unit, attribute.value);
		else if (attribute.name == DW_AT_call_line)
			location.line = (uint32_t)attribute.value;
		else if (attribute.name == DW_AT_call_column)
			location.column = (uint32_t)attribute.value;
	}
	return location;
}

static void locate(struct unit *unit, const struct line_row *row, struct place *place)
{
	struct die chain[DIE_MAX_DEPTH];
	/* An assembler describes every alias as a function, and the symbol table chooses better among them. */
	size_t depth = unit->language == DW_LANG_Mips_Assembler ? 0 : functions_chain(unit, row->address, chain);
	const char *by_symbol = place->locations->function;

	if (depth > 1) {
		place->locations = arena_array(unit->file->arena, depth, struct location);
		place->count = depth;
	}
	struct location *location = place->locations;
	if (row->found) {
		*location = (struct location){.line = row->line, .column = row->column};
		set_file(location, unit, row->file);
	}
	for (size_t i = depth; i-- > 1;) {
		location->function = functions_name(&chain[i], NULL);
		*++location = location_of_call(unit, &chain[i]);
	}
	const char *by_dwarf = depth ? functions_name(&chain[0], place->symbol) : NULL;
	location->function = by_dwarf ? by_dwarf : by_symbol;
	location->linkage_name = depth ? functions_linkage_name(&chain[0]) : NULL;
	for (size_t i = 0; i < place->count; i++)
		place->locations[i].language = language_name(unit_content(unit)->language ?: unit->language);
}

/* The lookups of each unit are together, and in the order of their addresses. */
static void locate_all(struct arena *arena, const struct lookup *lookups, size_t count, uint64_t bias,
		       uint64_t mode_bit)
{
	struct line_row *rows = arena_array(arena, count, struct line_row);

	for (size_t first = 0, end = 0; first < count; first = end) {
		struct unit *unit = lookups[first].unit;
		for (; end < count && lookups[end].unit == unit; end++)
			rows[end].address = (lookups[end].place->address - bias) | mode_bit;
		lines_find(unit, rows + first, end - first);
		for (size_t i = first; i < end; i++)
			locate(unit, &rows[i], lookups[i].place);
	}
}

/* Every main thread begins in _start, which comes from the C library without DWARF. A search for its unit would inflate
 * all of a program's. One that has DWARF is nearly always an assembler's, and those write .debug_aranges. */
static struct unit *unit_of(struct debug_file *file, const struct place *place)
{
	uint64_t address = place->address - place->module->bias;

	if (place->symbol && strcmp(place->symbol, "_start") == 0 && directory_is_dear(file, address))
		return NULL;
	return assembly_far_unit(file, address) ?: directory_unit(file, address);
}

void locations_expect(struct process *process, const struct place *places, size_t count)
{
	struct index_ahead *ahead = arena_new(process->arena, struct index_ahead);

	for (const struct place *place = places; place < places + count; place++) {
		struct debug_file *file = place->module ? debug_info_file(process, place->module) : NULL;
		const struct indexed_range *range =
			file && !file->sections[DEBUG_INFO].inflation
				? directory_guess(file, place->address - place->module->bias)
				: NULL;
		if (range)
			index_ahead_add(ahead, file, range->offset);
	}
	index_ahead_start(ahead, process->arena);
}

void locations_add(struct process *process, struct place *places, size_t count)
{
	struct module *module = places->module;
	struct debug_file *file = debug_info_file(process, module);
	size_t found = 0;

	if (!file)
		return;
	for (size_t i = 0; i < count; i++)
		assembly_expect(file, places[i].address - module->bias);

	struct lookup *lookups = arena_array(process->arena, count, struct lookup);
	for (size_t i = 0; i < count; i++) {
		struct unit *unit = unit_of(file, &places[i]);
		if (unit)
			lookups[found++] = (struct lookup){unit->offset, unit, &places[i]};
	}
	sort_by_key(process->arena, lookups, found, sizeof *lookups);
	/* Where a function's symbol has no mode bit, its DWARF has. An address with it is in the same instruction. */
	const struct machine *machine = process->machine;
	locate_all(process->arena, lookups, found, module->bias,
		   machine && machine->mode_symbol_bit ? machine->mode_bit : 0);
	if (file->damaged)
		warnings_add(process->warnings, "the DWARF in %s is damaged; lines and inlined frames may be missing",
			     file->image->path);
}
