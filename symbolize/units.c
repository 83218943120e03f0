#include "symbolize/units.h"

#include "symbolize/debug_info.h"
#include "symbolize/dwarf/directory.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/hints.h"
#include "symbolize/dwarf/libdw.h"
#include "symbolize/dwarf/libdw_split.h"

#include <dwarf.h>

Dwarf *units_dwarf(struct process *process, struct module *module)
{
	struct debug_file *file = debug_info_file(process, module);

	return file ? libdw_file(file) : NULL;
}

bool units_entry(const struct die *die, Dwarf_Die *entry)
{
	struct unit *unit = die->unit;

	if (!unit->skeleton)
		return dwarf_offdie(libdw_file(unit->file), unit->offset + die->offset, entry);
	return libdw_split_unit(unit, entry) &&
	       (die->offset == unit->root || dwarf_offdie(dwarf_cu_getdwarf(entry->cu), die->offset, entry));
}

static bool root_entry(struct unit *found, Dwarf_Die *unit)
{
	struct die root;

	return found && die_root(unit_content(found), &root) && units_entry(&root, unit);
}

bool units_find(struct process *process, struct module *module, uint64_t address, Dwarf_Die *unit)
{
	return root_entry(debug_info_unit(process, module, address), unit);
}

bool units_split(struct process *process, struct module *module, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
	struct unit *found = directory_unit_around(debug_info_file(process, module), dwarf_dieoffset(skeleton));

	found = found ? unit_content(found) : NULL;
	return found && found->skeleton && libdw_split_unit(found, unit);
}

/* Functions stand in namespaces. Those of local classes stand anywhere, which takes a `thorough` search. */
static bool find_function(Dwarf_Die *parent, uint64_t address, bool thorough, unsigned depth, Dwarf_Die *found)
{
	Dwarf_Die child;

	if (depth == UNITS_MAX_DEPTH || dwarf_child(parent, &child) != 0)
		return false;
	do {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
			*found = child;
			return true;
		}
		if ((thorough || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
		    find_function(&child, address, thorough, depth + 1, found))
			return true;
	} while (dwarf_siblingof(&child, &child) == 0);
	return false;
}

static bool find_inner_scope(Dwarf_Die *parent, uint64_t address, Dwarf_Die *found)
{
	for (int end = dwarf_child(parent, found); !end; end = dwarf_siblingof(found, found)) {
		int tag = dwarf_tag(found);
		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(found, address) > 0)
			return true;
	}
	return false;
}

static size_t add_inner_scopes(uint64_t address, Dwarf_Die scopes[UNITS_MAX_DEPTH])
{
	size_t count = 1;

	while (count < UNITS_MAX_DEPTH && find_inner_scope(&scopes[count - 1], address, &scopes[count]))
		count++;
	return count;
}

size_t units_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die scopes[UNITS_MAX_DEPTH])
{
	if (!find_function(unit, address, false, 0, scopes) && !find_function(unit, address, true, 0, scopes))
		return 0;
	return add_inner_scopes(address, scopes);
}

size_t units_scopes_at(struct process *process, struct module *module, uint64_t address, Dwarf_Die *unit,
		       Dwarf_Die scopes[UNITS_MAX_DEPTH])
{
	/* Where damaged ranges overlap, a second search may end elsewhere. */
	struct unit *found = debug_info_unit(process, module, address);
	struct die function;

	if (!root_entry(found, unit) || !functions_find(found, address, &function) || !units_entry(&function, scopes))
		return 0;
	return add_inner_scopes(address, scopes);
}

size_t units_hinted(struct process *process, struct module *module, const char *name, Dwarf_Die units[UNITS_MAX_HINTED])
{
	struct debug_file *file = debug_info_file(process, module);
	struct hinted_units hinted = file ? hints_units(file, name) : (struct hinted_units){0};
	size_t count = 0;

	for (size_t i = 0; i < hinted.count && count < UNITS_MAX_HINTED; i++) {
		struct unit *unit = unit_at(file, hinted.at[i], NULL);
		count += unit && dwarf_offdie(libdw_file(file), unit->offset + unit->root, &units[count]);
	}
	return count;
}
