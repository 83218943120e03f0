#include "symbolize/locations.h"

#include "symbolize/demangle.h"
#include "symbolize/units.h"

#include <dwarf.h>

enum {
	MAX_ORIGINS = 16
};

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	for (unsigned i = 0; i < MAX_ORIGINS; i++)
		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
		     !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
		    !dwarf_formref_die(&attribute, &die))
			break;
	return die;
}

/* The namespaces and classes around a DIE, each with "::" behind it. */
static const char *qualifiers_of(struct arena *arena, Dwarf_Die *die)
{
	const char *qualifiers = "";
	Dwarf_Die parent, child, next;

	if (!dwarf_diecu(die, &parent, NULL, NULL) || dwarf_srclang(&parent) == DW_LANG_C11)
		return qualifiers;
	for (unsigned depth = 0; depth < UNITS_MAX_DEPTH && dwarf_child(&parent, &child) == 0;
	     depth++, parent = child) {
		while (dwarf_siblingof(&child, &next) == 0 && next.addr <= die->addr)
			child = next;
		if (child.addr >= die->addr)
			break;
		const char *name = dwarf_diename(&child);
		if (!name && dwarf_tag(&child) == DW_TAG_namespace)
			name = "(anonymous namespace)";
		if (name)
			qualifiers = arena_printf(arena, "%s%s::", qualifiers, name);
	}
	return qualifiers;
}

/* `symbol` is that of a function which is not inlined, or NULL. */
static const char *function_name(struct arena *arena, Dwarf_Die *die, const char *symbol)
{
	const char *linkage = string_attribute(die, DW_AT_linkage_name), *name = string_attribute(die, DW_AT_name);

	if (!linkage)
		linkage = string_attribute(die, DW_AT_MIPS_linkage_name);
	if (linkage && demangle_is_mangled(linkage))
		return demangle_function(arena, linkage);
	if (!name || (symbol && demangle_is_mangled(symbol)))
		return symbol ? demangle_function(arena, symbol) : NULL;
	Dwarf_Die declaration = declaration_of(*die);
	return arena_printf(arena, "%s%s", qualifiers_of(arena, &declaration), name);
}

static const char *full_path(struct arena *arena, Dwarf_Die *unit, const char *file)
{
	const char *folder = file && *file != '/' ? string_attribute(unit, DW_AT_comp_dir) : NULL;

	return folder && *folder == '/' ? arena_printf(arena, "%s/%s", folder, file) : file;
}

static struct location location_of_address(struct arena *arena, Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int line = 0, column = 0;

	if (!row)
		return (struct location){0};
	dwarf_lineno(row, &line);
	dwarf_linecol(row, &column);
	return (struct location){NULL, full_path(arena, unit, dwarf_linesrc(row, NULL, NULL)), (uint32_t)line,
				 (uint32_t)column};
}

static struct location location_of_call(struct arena *arena, Dwarf_Die *unit, Dwarf_Die *call)
{
	struct location location = {.line = number_attribute(call, DW_AT_call_line),
				    .column = number_attribute(call, DW_AT_call_column)};
	Dwarf_Files *files;

	if (dwarf_hasattr(call, DW_AT_call_file) && dwarf_getsrcfiles(unit, &files, NULL) == 0)
		location.file = full_path(arena, unit,
					  dwarf_filesrc(files, number_attribute(call, DW_AT_call_file), NULL, NULL));
	return location;
}

void locations_add(struct core *core, struct place *place)
{
	uint64_t address = place->address - place->module->bias;
	Dwarf_Die unit, scopes[UNITS_MAX_DEPTH];

	if (!units_find(core, place->module, address, &unit))
		return;
	/* An assembler describes every alias as a function, and the symbol table chooses better among them. */
	size_t depth = dwarf_srclang(&unit) == DW_LANG_Mips_Assembler ? 0 : units_scopes(&unit, address, scopes);
	const char *by_symbol = place->locations->function;
	struct location *location = place->locations = arena_array(core->arena, depth + 1, struct location);

	*location = location_of_address(core->arena, &unit, address);
	for (size_t i = depth; i-- > 1;) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		location->function = function_name(core->arena, &scopes[i], NULL);
		*++location = location_of_call(core->arena, &unit, &scopes[i]);
		place->count++;
	}
	location->function = depth ? function_name(core->arena, &scopes[0], place->symbol) : by_symbol;
}
