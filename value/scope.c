#include "value/scope.h"

#include "symbolize/units.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"

enum {
	MAX_IMPORT_DEPTH = 8
};

struct scope {
	struct process *process;
	struct module *module;
	Dwarf *dwarf;
	Dwarf_CU *last_unit; /* that has been read */
	bool is_read;        /* all have */
	struct map imported; /* the units that dwz shares, by the address of their DIEs */
	struct map named[2]; /* a DIE by the map_key() of its name: types, and variables */
	struct map types;    /* by the address of their DIEs */
};

struct dwarf_type {
	struct type type;
	struct scope *scope;
	Dwarf_Die die;
};

struct scope *scope_of_module(struct process *process, struct module *module)
{
	struct scope scope = {.process = process, .module = module, .dwarf = units_dwarf(process, module)};

	return scope.dwarf ? arena_copy(process->arena, &scope, sizeof scope) : NULL;
}

static bool is_structure(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void read_unit(struct scope *scope, Dwarf_Die *unit, unsigned depth)
{
	struct arena *arena = scope->process->arena;
	Dwarf_Die die, imported;

	dw_each_child (die, unit) {
		int tag = dwarf_tag(&die);
		bool is_variable = tag == DW_TAG_variable && dwarf_hasattr(&die, DW_AT_location);
		bool is_type = tag == DW_TAG_typedef || (is_structure(tag) && !dwarf_hasattr(&die, DW_AT_declaration));
		const char *name = is_variable || is_type ? dwarf_diename(&die) : NULL;
		uint64_t key = name ? map_key(name, strlen(name)) : 0;
		if (name && !map_get(&scope->named[is_variable], key))
			map_put(arena, &scope->named[is_variable], key, arena_copy(arena, &die, sizeof die));
		if (tag != DW_TAG_imported_unit || depth == MAX_IMPORT_DEPTH ||
		    !dw_reference(&die, DW_AT_import, &imported) || map_get(&scope->imported, (uintptr_t)imported.addr))
			continue;
		map_put(arena, &scope->imported, (uintptr_t)imported.addr, scope);
		read_unit(scope, &imported, depth + 1);
	}
}

static Dwarf_Die *find(struct scope *scope, const char *name, bool is_variable)
{
	Dwarf_Die *found, unit;

	while (!(found = map_get(&scope->named[is_variable], map_key(name, strlen(name)))) && !scope->is_read) {
		scope->is_read = dwarf_get_units(scope->dwarf, scope->last_unit, &scope->last_unit, NULL, NULL, &unit,
						 NULL) != 0;
		if (!scope->is_read && unit.addr)
			read_unit(scope, &unit, 0);
	}
	return found && strcmp(dwarf_diename(found), name) == 0 ? found : NULL;
}

static struct type *type_of_die(struct scope *scope, Dwarf_Die die);

/* The type of a variable, a member or another type. NULL for void. */
static struct type *type_in(struct scope *scope, Dwarf_Die *die)
{
	Dwarf_Die type;

	return die_type_of(die, &type) ? type_of_die(scope, type) : NULL;
}

static void add_members(struct dwarf_type *self)
{
	struct process *process = self->scope->process;
	Dwarf_Die die;

	dw_each_child (die, &self->die) {
		int tag = dwarf_tag(&die);
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dw_flag(&die, DW_AT_declaration))
			continue;
		struct type_member member = {.name = dwarf_diename(&die), .type = type_in(self->scope, &die)};
		if (member.type && die_type_place_member(&die, member.type->size, process->encoding.big_endian,
							 &member.offset, &member.width))
			vec_push(process->arena, &self->type.members, member);
	}
}

static void complete(struct type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;

	if (type->kind == TYPE_STRUCTURE) {
		add_members(self);
		return;
	}
	type->target = type_in(self->scope, &self->die);
	if (type->kind == TYPE_ARRAY && type->target && type->target->size)
		type->count = type->size / type->target->size;
}

static enum type_kind kind_of(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	switch (tag) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		return die_type_encoding(die) == DW_ATE_float ? TYPE_REAL : TYPE_INTEGER;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return TYPE_POINTER;
	case DW_TAG_array_type:
		return TYPE_ARRAY;
	default:
		return is_structure(tag) ? TYPE_STRUCTURE : TYPE_OTHER;
	}
}

static struct type *type_of_die(struct scope *scope, Dwarf_Die die)
{
	/* Another unit may define what this one only declares. */
	Dwarf_Die *definition = dwarf_hasattr(&die, DW_AT_declaration) && dwarf_diename(&die)
					? find(scope, dwarf_diename(&die), false)
					: NULL;

	if (definition && is_structure(dwarf_tag(definition)))
		die = *definition;
	struct dwarf_type *self = map_get(&scope->types, (uintptr_t)die.addr);
	if (self)
		return &self->type;
	unsigned encoding = die_type_encoding(&die);
	self = arena_new(scope->process->arena, struct dwarf_type);
	*self = (struct dwarf_type){{.kind = kind_of(&die),
				     .name = dwarf_diename(&die),
				     .size = die_type_size(&die),
				     .is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char,
				     .complete = complete},
				    scope,
				    die};
	map_put(scope->process->arena, &scope->types, (uintptr_t)die.addr, self);
	return &self->type;
}

struct type *scope_type(struct scope *scope, const char *name)
{
	Dwarf_Die *die = find(scope, name, false);

	if (!die)
		return NULL;
	return dwarf_tag(die) == DW_TAG_typedef ? type_in(scope, die) : type_of_die(scope, *die);
}

struct value value_named(struct scope *scope, const char *name)
{
	Dwarf_Die *die = find(scope, name, true);
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (die && dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &operations, &count) == 0 &&
	    count == 1 && operations->atom == DW_OP_addr)
		return value_at(scope->process, type_in(scope, die), scope->module->bias + operations->number);
	return (struct value){.process = scope->process,
			      .failure = arena_printf(scope->process->arena, "there is no variable named %s", name)};
}
