#include "value/dwarf/index.h"

#include "base/deadline.h"
#include "elf/image.h"
#include "symbolize/units.h"
#include "value/dwarf/dw.h"

enum {
	MAX_DEPTH = 32,            /* of namespaces and imported units */
	THRIFTY_ENTRIES = 1 << 18, /* what a thrifty index still reads */
	MAX_PROBES = 4,            /* units in a row that are asked for a variable while halving */
	AT_RUNTIME_TYPE = 0x2904,  /* Go's attribute */
};

struct index {
	struct process *process;
	struct module *module;
	Dwarf *dwarf;
	bool is_listed;
	VEC(Dwarf_Die) units;
	size_t first_unread;
	struct map read;    /* the units, by the address of their entries */
	struct map entries; /* lists, the latest first, by key_of() */
	uint64_t budget;
};

struct index *index_open(struct process *process, struct module *module)
{
	struct index index = {process, module, units_dwarf(process, module), .budget = UINT64_MAX};

	return index.dwarf ? arena_copy(process->arena, &index, sizeof index) : NULL;
}

void index_be_thrifty(struct index *index)
{
	index->budget = THRIFTY_ENTRIES;
}

static uint64_t key_of(enum index_kind kind, const char *name, uint64_t number)
{
	/* Producers differ in how they write a template's arguments. */
	return (name ? map_key(name, strcspn(name, "<")) : number * 8) + kind;
}

static void add(struct index *index, uint64_t key, struct index_entry entry)
{
	entry.next = map_get(&index->entries, key);
	map_put(index->process->arena, &index->entries, key, arena_copy(index->process->arena, &entry, sizeof entry));
}

static void add_named(struct index *index, enum index_kind kind, struct index_entry *entry)
{
	const char *name = dwarf_diename(&entry->die);

	if (name)
		add(index, key_of(kind, name, 0), *entry);
}

static void add_type(struct index *index, struct index_entry *entry)
{
	Dwarf_Attribute attribute;
	uint64_t number = 0;

	if (dwarf_hasattr(&entry->die, DW_AT_declaration))
		return;
	add_named(index, INDEX_TYPE, entry);
	if (dwarf_attr(&entry->die, AT_RUNTIME_TYPE, &attribute) && dwarf_formaddr(&attribute, &number) == 0 && number)
		add(index, key_of(INDEX_DESCRIBED_TYPE, NULL, number), *entry);
}

static void read_unit(struct index *index, Dwarf_Die *unit, void *owner, unsigned depth);

static void read_children(struct index *index, Dwarf_Die *parent, void *unit, unsigned depth)
{
	struct index_entry entry = {.parent = *parent, .unit = unit};
	Dwarf_Die die, imported;

	if (depth == MAX_DEPTH)
		return;
	dw_each_child (die, parent) {
		entry.die = die;
		index->budget -= index->budget > 0;
		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
		case DW_TAG_constant:
			add_named(index, INDEX_VARIABLE, &entry);
			break;
		case DW_TAG_enumerator:
			add_named(index, INDEX_ENUMERATOR, &entry);
			break;
		case DW_TAG_subprogram:
			if (!dwarf_hasattr(&die, DW_AT_declaration))
				add_named(index, INDEX_FUNCTION, &entry);
			break;
		case DW_TAG_enumeration_type:
			add_type(index, &entry);
			__attribute__((fallthrough));
		case DW_TAG_namespace:
		case DW_TAG_module:
			read_children(index, &die, unit, depth + 1);
			break;
		case DW_TAG_imported_unit:
			if (dw_reference(&die, DW_AT_import, &imported))
				read_unit(index, &imported, unit, depth + 1);
			break;
		default:
			add_type(index, &entry);
		}
	}
}

static void read_unit(struct index *index, Dwarf_Die *unit, void *owner, unsigned depth)
{
	Dwarf_Die content = *unit;
	uint8_t type = 0;

	if (map_get(&index->read, (uintptr_t)unit->addr))
		return;
	map_put(index->process->arena, &index->read, (uintptr_t)unit->addr, index);
	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_skeleton && dwarf_cu_getdwarf(unit->cu) == index->dwarf &&
	    units_split(index->process, index->module, unit, &content))
		read_unit(index, &content, NULL, depth + 1);
	else
		read_children(index, unit, owner ?: unit->addr, depth);
}

static void list_units(struct index *index)
{
	Dwarf_Die unit;

	for (Dwarf_CU *last = NULL;
	     !index->is_listed && dwarf_get_units(index->dwarf, last, &last, NULL, NULL, &unit, NULL) == 0;)
		if (unit.addr)
			vec_push(index->process->arena, &index->units, unit);
	index->is_listed = true;
}

uint64_t index_address_of(Dwarf_Die *variable)
{
	Dwarf_Attribute location, attribute;
	Dwarf_Addr address;
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_getlocation(dw_as_expression(dwarf_attr(variable, DW_AT_location, &location)), &operations, &count) !=
		    0 ||
	    count != 1)
		return 0;
	if (operations->atom == DW_OP_addr)
		return operations->number;
	bool is_indexed = operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index;
	return is_indexed && dwarf_getlocation_attr(&location, operations, &attribute) == 0 &&
			       dwarf_formaddr(&attribute, &address) == 0
		       ? address
		       : 0;
}

/* The address of a variable that the unit has in the section, or 0. */
static uint64_t variable_in(Dwarf_Die *unit, const struct section *section)
{
	Dwarf_Die die;

	dw_each_child (die, unit) {
		uint64_t address = dwarf_tag(&die) == DW_TAG_variable ? index_address_of(&die) : 0;
		if (address - section->address < section->size)
			return address;
	}
	return 0;
}

/* A linker lays out each section in the order of the units. This is only a guess at where to begin. */
static size_t unit_near(struct index *index, uint64_t address)
{
	const struct image *image = module_image(index->process, index->module);
	const struct section *home = NULL;
	size_t low = 0, high = index->units.count;

	if (image)
		vec_each (section, &image->sections)
			if (section->flags & SHF_ALLOC && !(section->flags & SHF_TLS) &&
			    address - section->address < section->size)
				home = section;
	while (home && high - low > 1) {
		size_t middle = low + (high - low) / 2, probe = middle;
		uint64_t found = 0;
		for (; !found && probe < min_u64(high, middle + MAX_PROBES); probe++)
			found = variable_in(&index->units.at[probe], home);
		if (found && found <= address)
			low = probe - 1;
		else
			high = middle;
	}
	return low;
}

/* Offers the entries that have come since `*offered`, and gives the earliest that is accepted. */
static struct index_entry *offer(struct index *index, const struct index_search *search, struct index_entry **offered)
{
	struct index_entry *latest = map_get(&index->entries, key_of(search->kind, search->name, search->number));
	struct index_entry *found = NULL;

	for (struct index_entry *entry = latest; entry != *offered; entry = entry->next)
		if (!search->accept || search->accept(entry, search->context))
			found = entry;
	*offered = latest;
	return found;
}

struct index_entry *index_find(struct index *index, const struct index_search *search)
{
	struct index_entry *offered = NULL;

	if (search->unit && index->budget)
		read_unit(index, search->unit, NULL, 0);
	struct index_entry *found = offer(index, search, &offered);
	if (found || search->unit)
		return found;
	Dwarf_Die hinted[UNITS_MAX_HINTED];
	size_t hints =
		search->name && index->budget ? units_hinted(index->process, index->module, search->name, hinted) : 0;
	for (size_t i = 0; i < hints; i++) {
		read_unit(index, &hinted[i], NULL, 0);
		if ((found = offer(index, search, &offered)))
			return found;
	}
	list_units(index);
	size_t count = index->units.count, start = search->address ? unit_near(index, search->address) : 0;
	for (size_t i = 0; search->address && i < count && !found && index->budget && !deadline_passed; i++) {
		/* To both sides in turn, and around the ends. */
		size_t next = (i % 2 ? start + i / 2 + 1 : start + count - i / 2) % count;
		read_unit(index, &index->units.at[next], NULL, 0);
		found = offer(index, search, &offered);
	}
	while (!found && index->first_unread < count && index->budget && !deadline_passed) {
		read_unit(index, &index->units.at[index->first_unread++], NULL, 0);
		found = offer(index, search, &offered);
	}
	return found;
}

void index_each_name(struct index *index, void (*visit)(void *context, const char *name), void *context)
{
	for (size_t i = 0; i < index->entries.room; i++) {
		struct index_entry *entry = index->entries.entries[i].value;
		int tag = entry ? dwarf_tag(&entry->die) : 0;
		if ((tag == DW_TAG_variable || tag == DW_TAG_enumerator) && dwarf_diename(&entry->die))
			visit(context, dwarf_diename(&entry->die));
	}
}
