#include "runtime/python/layout.h"

#include "symbolize/units.h"

#include <dwarf.h>

enum {
	MAX_IMPORT_DEPTH = 8
};

struct search {
	struct core *core;
	const struct python_version *version;
	struct python_layout *layout;
	bool found[PYTHON_FIELD_COUNT];
	unsigned missing;
	struct map imported; /* the units that dwz shares, by the address of their DIEs */
};

/* Whether the path begins with the name as a whole component. */
static bool begins_with(const char *path, const char *name)
{
	size_t length = strcspn(path, ".");

	return name && strncmp(path, name, length) == 0 && !name[length];
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), type) && dwarf_peel_type(type, type) == 0;
}

static bool find_member(Dwarf_Die *structure, const char *path, Dwarf_Die *member)
{
	for (int end = dwarf_child(structure, member); !end; end = dwarf_siblingof(member, member))
		if (begins_with(path, dwarf_diename(member)))
			return true;
	return false;
}

/* A bit field is read from the one byte that holds it. */
static bool place_bits(const struct search *search, Dwarf_Die *die, struct python_member *member)
{
	bool big_endian = search->core->encoding.big_endian;
	Dwarf_Word bits, position;

	if (!number_of(die, DW_AT_bit_size, &bits))
		return true;
	if (!number_of(die, DW_AT_data_bit_offset, &position)) {
		/* Before DWARF 4, it counts from the most significant bit of the member's type. */
		if (!number_of(die, DW_AT_bit_offset, &position))
			return false;
		position = big_endian ? position : (Dwarf_Word)member->size * 8 - position - bits;
	}
	*member = (struct python_member){.offset = member->offset + position / 8,
					 .size = 1,
					 .shift = (uint8_t)(big_endian ? 8 - position % 8 - bits : position % 8),
					 .bits = (uint8_t)bits};
	return bits <= 8 - position % 8;
}

static bool resolve(const struct search *search, Dwarf_Die die, const char *path, struct python_member *member)
{
	Dwarf_Die type;
	Dwarf_Word size;

	*member = (struct python_member){0};
	if (!strchr(path, '.'))
		return type_of(&die, &type) && number_of(&type, DW_AT_byte_size, &member->offset);
	while ((path = strchr(path, '.'))) {
		Dwarf_Word offset = 0;
		if (!type_of(&die, &type) || !find_member(&type, ++path, &die))
			return false;
		number_of(&die, DW_AT_data_member_location, &offset);
		member->offset += offset;
	}
	if (type_of(&die, &type) && dwarf_aggregate_size(&type, &size) == 0 && size <= sizeof(uint64_t))
		member->size = (uint8_t)size;
	return place_bits(search, &die, member);
}

static void try_typedef(struct search *search, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	for (size_t i = 0; i < PYTHON_FIELD_COUNT; i++) {
		const char *path = search->version->fields[i];
		if (search->found[i] || !begins_with(path, name))
			continue;
		search->found[i] = resolve(search, *die, path, &search->layout->members[i]);
		search->missing -= search->found[i];
	}
}

static void search_unit(struct search *search, Dwarf_Die *unit, unsigned depth)
{
	Dwarf_Attribute attribute;
	Dwarf_Die die, imported;

	for (int end = dwarf_child(unit, &die); !end && search->missing; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_typedef)
			try_typedef(search, &die);
		if (dwarf_tag(&die) != DW_TAG_imported_unit || depth == MAX_IMPORT_DEPTH ||
		    !dwarf_formref_die(dwarf_attr(&die, DW_AT_import, &attribute), &imported) ||
		    map_get(&search->imported, (uintptr_t)imported.addr))
			continue;
		map_put(search->core->arena, &search->imported, (uintptr_t)imported.addr, search);
		search_unit(search, &imported, depth + 1);
	}
}

bool python_layout_read(struct core *core, struct module *module, const struct python_version *version,
			struct python_layout *layout)
{
	struct search search = {.core = core, .version = version, .layout = layout, .missing = PYTHON_FIELD_COUNT};
	Dwarf *dwarf = units_dwarf(core, module);
	Dwarf_Die unit;

	for (Dwarf_CU *cu = NULL;
	     dwarf && search.missing && dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL) == 0;)
		if (unit.addr)
			search_unit(&search, &unit, 0);
	return !search.missing;
}
