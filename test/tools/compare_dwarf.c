/* compare_dwarf FILE [REFERENCE [EVERY]]: holds our DWARF reader to libdw's answers.
 *
 * libdw reads REFERENCE, the same code with DWARF in a form that it knows, and finds that file's .dwo and dwz files by
 * itself. At both ends of each row of its line tables, or of one in EVERY, we must find the same files, lines, columns
 * and inlined calls in FILE, and what we hand over to libdw must have the same variables in the same places. */
#include "elf/image.h"
#include "locate/locate.h"
#include "symbolize/demangle.h"
#include "symbolize/locations.h"
#include "symbolize/units.h"

#include <dwarf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

enum {
	MAX_SHOWN = 2
};

struct comparison {
	struct process process;
	struct module module;
	unsigned every;
	size_t rows, addresses, inlined, variables, differences;
};

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static const char *name_of(struct arena *arena, Dwarf_Die *die)
{
	const char *linkage = string_of(die, DW_AT_linkage_name);

	if (!linkage)
		linkage = string_of(die, DW_AT_MIPS_linkage_name);
	return linkage && demangle_is_mangled(linkage) ? demangle_function(arena, linkage) : string_of(die, DW_AT_name);
}

static const char *path_of(struct arena *arena, Dwarf_Die *unit, const char *file)
{
	const char *folder = file && *file != '/' ? string_of(unit, DW_AT_comp_dir) : NULL;

	return folder && *folder == '/' ? arena_printf(arena, "%s/%s", folder, file) : file;
}

/* `unit` has the line table, and `content` the entries. */
static size_t expected_locations(struct arena *arena, Dwarf_Die *unit, Dwarf_Die *content, uint64_t address,
				 struct location *locations)
{
	Dwarf_Die scopes[UNITS_MAX_DEPTH];
	size_t depth = dwarf_srclang(content) == DW_LANG_Mips_Assembler ? 0 : units_scopes(content, address, scopes);
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	struct location *last = locations;
	Dwarf_Files *files = NULL;
	int line = 0, column = 0;

	dwarf_lineno(row, &line);
	dwarf_linecol(row, &column);
	dwarf_getsrcfiles(unit, &files, NULL);
	*last = (struct location){.file = path_of(arena, unit, dwarf_linesrc(row, NULL, NULL)),
				  .line = (uint32_t)line,
				  .column = (uint32_t)column};
	for (Dwarf_Die *scope = scopes + depth; scope-- > scopes + 1;) {
		if (dwarf_tag(scope) != DW_TAG_inlined_subroutine)
			continue;
		last->function = name_of(arena, scope);
		*++last = (struct location){
			.file = path_of(arena, unit,
					dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL)),
			.line = number_of(scope, DW_AT_call_line),
			.column = number_of(scope, DW_AT_call_column)};
	}
	last->function = depth ? name_of(arena, scopes) : NULL;
	return (size_t)(last - locations) + 1;
}

/* We put namespaces before a plain name. */
static bool is_same_name(const char *ours, const char *theirs)
{
	size_t extra = strlen(ours) - strlen(theirs);

	return strcmp(ours, theirs) == 0 ||
	       (strlen(ours) > strlen(theirs) && ours[extra - 1] == ':' && strcmp(ours + extra, theirs) == 0);
}

static bool is_same_location(const struct location *ours, const struct location *theirs)
{
	return is_same_name(or_empty(ours->function), or_empty(theirs->function)) &&
	       strcmp(or_empty(ours->file), or_empty(theirs->file)) == 0 && ours->line == theirs->line &&
	       ours->column == theirs->column;
}

static void show(const char *whose, uint64_t address, const struct location *locations, size_t count)
{
	for (const struct location *at = locations; at < locations + count; at++)
		printf("%#" PRIx64 " %s: %s %s:%u:%u\n", address, whose, or_empty(at->function), or_empty(at->file),
		       at->line, at->column);
}

/* Each variable in scope, with the first operation of its place. */
static const char *variables_at(struct arena *arena, Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Die scopes[UNITS_MAX_DEPTH], child;
	const char *text = "";

	for (size_t i = units_scopes(unit, address, scopes); i-- > 0;) {
		for (int end = dwarf_child(&scopes[i], &child); !end; end = dwarf_siblingof(&child, &child)) {
			Dwarf_Attribute place;
			Dwarf_Op *operations;
			size_t count;
			if (dwarf_attr(&child, DW_AT_location, &place) &&
			    dwarf_getlocation_addr(&place, address, &operations, &count, 1) == 1 && count)
				text = arena_printf(arena, "%s %s:%x", text, or_empty(string_of(&child, DW_AT_name)),
						    operations->atom);
		}
	}
	return text;
}

static void compare_place(struct comparison *comparison, Dwarf_Die *unit, Dwarf_Die *content, const struct place *place)
{
	struct arena scratch = {0};
	struct location expected[UNITS_MAX_DEPTH];
	size_t count = expected_locations(&scratch, unit, content, place->address, expected);
	const char *theirs = variables_at(&scratch, content, place->address), *ours = "(no unit)";
	Dwarf_Die handed;

	if (units_find(&comparison->process, &comparison->module, place->address, &handed))
		ours = variables_at(&scratch, &handed, place->address);
	bool same = count == place->count && strcmp(ours, theirs) == 0;
	for (size_t i = 0; i < count && same; i++)
		same = is_same_location(&place->locations[i], &expected[i]);
	if (!same && comparison->differences++ < MAX_SHOWN) {
		show("libdw", place->address, expected, count);
		show("ours", place->address, place->locations, place->count);
		printf("libdw's variables:%s\nours:%s\n", theirs, ours);
	}
	comparison->addresses++;
	comparison->inlined += count > 1;
	comparison->variables += *theirs != '\0';
	arena_free(&scratch);
}

/* Where the linker has merged the copies of a function, several units describe it, and any of them will do. */
static bool is_our_choice(struct comparison *comparison, Dwarf_Die *unit, Dwarf_Die *content, uint64_t address)
{
	Dwarf_Die ours;

	if (dwarf_haspc(unit, address) <= 0)
		return false;
	if (!units_find(&comparison->process, &comparison->module, address, &ours))
		return true;
	return unit->addr != content->addr || dwarf_dieoffset(&ours) == dwarf_dieoffset(unit) ||
	       dwarf_haspc(&ours, address) <= 0;
}

static void compare_unit(struct comparison *comparison, Dwarf_Die *unit, Dwarf_Die *content)
{
	struct arena *arena = comparison->process.arena;
	VEC(struct place) places = {0};
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(unit, &lines, &count) != 0)
		return;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Addr start, end;
		bool ends_sequence;
		dwarf_lineaddr(dwarf_onesrcline(lines, i), &start);
		dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end);
		dwarf_lineendsequence(dwarf_onesrcline(lines, i), &ends_sequence);
		const struct segment *segment = image_segment_at(comparison->module.image, start);
		if (ends_sequence || start == end || !segment || !(segment->flags & PF_X) ||
		    comparison->rows++ % max_u64(comparison->every, 1))
			continue;
		for (uint64_t address = start; address < end; address += max_u64(end - start - 1, 1))
			if (is_our_choice(comparison, unit, content, address))
				vec_push(arena, &places,
					 (struct place){address, &comparison->module,
							.locations = arena_new(arena, struct location), .count = 1});
	}
	if (places.count)
		locations_add(&comparison->process, places.at, places.count);
	vec_each (place, &places)
		compare_place(comparison, unit, content, place);
}

int main(int argc, char **argv)
{
	static struct arena arena;
	static struct warnings warnings = {.arena = &arena};
	static struct comparison comparison = {.process = {.arena = &arena, .warnings = &warnings}};
	const char *path = argc > 1 ? argv[1] : "", *reference = argc > 2 ? argv[2] : path;
	struct image *image = image_from_file(&arena, open(path, O_RDONLY), path);
	Dwarf *dwarf = dwarf_begin(open(reference, O_RDONLY), DWARF_C_READ);
	Dwarf_Die unit, split;
	uint8_t type;

	comparison.process.locator = locate_start(&arena, &(struct files){0});
	if (!image || !dwarf)
		errx(2, "cannot read %s", image ? reference : path);
	comparison.every = argc > 3 ? (unsigned)strtoul(argv[3], NULL, 10) : 1;
	comparison.module = (struct module){.name = path, .path = path, .status = MODULE_FOUND, .image = image};
	for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit, &split) == 0;)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			compare_unit(&comparison, &unit, type == DW_UT_skeleton ? &split : &unit);
	vec_each (line, &warnings.lines)
		puts(*line);
	printf("%zu addresses, %zu inlined, %zu with variables, %zu differences\n", comparison.addresses,
	       comparison.inlined, comparison.variables, comparison.differences);
	dwarf_end(dwarf);
	return comparison.differences || warnings.lines.count;
}
