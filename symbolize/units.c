#include "symbolize/units.h"

#include "core/image.h"

#include <dwarf.h>

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

struct module_dwarf {
	Dwarf *dwarf;
	VEC(struct unit_range) ranges;
};

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

/* .debug_aranges is missing or partial wherever clang took part, so the units' own ranges are used. */
static void index_units(struct arena *arena, struct module_dwarf *state)
{
	Dwarf_Die unit;

	for (Dwarf_CU *cu = NULL; dwarf_get_units(state->dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;) {
		Dwarf_Addr base, start, end;
		for (ptrdiff_t next = 0; unit.addr && (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;)
			if (start && start < end)
				vec_push(arena, &state->ranges, (struct unit_range){start, end, unit});
	}
	vec_sort(&state->ranges, compare_keys);
}

Dwarf *units_dwarf(struct core *core, struct module *module)
{
	if (module->dwarf)
		return module->dwarf->dwarf;
	struct module_dwarf *state = module->dwarf = arena_new(core->arena, struct module_dwarf);
	const struct image *image = module_image(core, module);
	if (!image || !image_section(image, ".debug_info"))
		image = module_debug_image(core, module);
	state->dwarf = image ? dwarf_begin_elf(image->elf, DWARF_C_READ, NULL) : NULL;
	if (state->dwarf) {
		arena_defer(core->arena, end_dwarf, state->dwarf);
		index_units(core->arena, state);
	}
	return state->dwarf;
}

bool units_find(struct core *core, struct module *module, uint64_t address, Dwarf_Die *unit)
{
	size_t below = units_dwarf(core, module) ? vec_count_up_to(&module->dwarf->ranges, address) : 0;

	if (!below || address >= module->dwarf->ranges.at[below - 1].end)
		return false;
	*unit = module->dwarf->ranges.at[below - 1].unit;
	return true;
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

size_t units_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die scopes[UNITS_MAX_DEPTH])
{
	size_t count = 1;

	if (!find_function(unit, address, false, 0, scopes) && !find_function(unit, address, true, 0, scopes))
		return 0;
	while (count < UNITS_MAX_DEPTH && find_inner_scope(&scopes[count - 1], address, &scopes[count]))
		count++;
	return count;
}
