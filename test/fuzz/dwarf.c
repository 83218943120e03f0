/* An ELF file, whose DWARF is asked for the lines, inlined calls and variables all over its code. It is its own dwz
 * file, .dwo and package. */
#include "symbolize/dwarf/assembly.h"
#include "symbolize/dwarf/directory.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/hints.h"
#include "symbolize/dwarf/lines.h"
#include "symbolize/dwarf/split.h"
#include "symbolize/dwarf/visible.h"

enum {
	ADDRESSES = 48,
	STEP = 7,
	MAX_VARIABLES = 20,
};

static struct debug_file *find_alternate(struct debug_file *file)
{
	return debug_file_open(file->image, false, NULL);
}

static struct unit *find_split(struct unit *skeleton)
{
	return split_find(skeleton->file->context, skeleton);
}

static void find_lines(struct unit *unit, uint64_t address)
{
	struct line_row rows[] = {{.address = address}, {.address = address + 1}};

	if (!unit)
		return;
	lines_find(unit, rows, address == UINT64_MAX ? 1 : 2);
	lines_file(unit, rows->file);
}

static void look_up(struct debug_file *file, uint64_t address)
{
	struct die chain[DIE_MAX_DEPTH];

	assembly_expect(file, address);
	find_lines(assembly_unit(file, address), address);
	struct unit *unit = directory_unit(file, address);
	if (!unit)
		return;
	find_lines(unit, address);
	for (size_t depth = functions_chain(unit, address, chain); depth--;) {
		functions_name(&chain[depth], NULL);
		lines_file(unit, die_number(&chain[depth], DW_AT_call_file));
	}
	if (!functions_find(unit, address, chain))
		return;
	struct visible_variables variables = visible_at(chain, address, MAX_VARIABLES);
	vec_each (variable, &variables)
		visible_in_register(variable, address, 0);
	visible_global(chain->unit, address, chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const struct image *image = image_from_bytes(&arena, (struct bytes){data, size}, "fuzzed");
	const struct section *text = image ? image_section(image, ".text") : NULL;

	if (text) {
		struct debug_file *file = debug_file_open(image, false, NULL);
		file->find_alternate = find_alternate;
		file->find_split = find_split;
		file->context = debug_file_open(image, true, NULL);
		for (uint64_t i = 0; i < ADDRESSES; i++)
			look_up(file, text->address + i * STEP);
		hints_units(file, "Shape");
		hints_units(file, "shared");
	}
	arena_free(&arena);
	return 0;
}
