#include "value/dwarf/types.h"

#include "symbolize/language.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"
#include "value/dwarf/qualified.h"
#include "value/printers/layouts.h"

enum {
	MAX_DIMENSIONS = 16,
	MAX_DEPTH = 32,
};

struct dwarf_type {
	struct type type;
	Dwarf_Die die;
};

struct scope *types_open(struct process *process, struct module *module)
{
	struct scope scope = {.process = process, .module = module, .index = index_open(process, module)};

	return scope.index ? arena_copy(process->arena, &scope, sizeof scope) : NULL;
}

static bool is_structure(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* In C, these are mere typedefs of integers. */
static bool is_wide_character(Dwarf_Die die)
{
	for (unsigned i = 0; i < MAX_DEPTH && dw_reference(&die, DW_AT_type, &die); i++) {
		const char *name = dwarf_diename(&die) ?: "";
		if (strcmp(name, "wchar_t") == 0 || strcmp(name, "char16_t") == 0 || strcmp(name, "char32_t") == 0)
			return true;
	}
	return false;
}

struct type *types_of(struct scope *scope, Dwarf_Die *die)
{
	Dwarf_Die entry;
	struct type *type = die_type_of(die, &entry) ? types_at(scope, entry) : NULL;

	if (!type || type->kind != TYPE_INTEGER || type->flavor || !is_wide_character(*die))
		return type;
	type = arena_copy(scope->process->arena, type, sizeof *type);
	type->flavor = FLAVOR_CHARACTER;
	return type;
}

static bool read_member(struct scope *scope, Dwarf_Die *die, struct type_member *member)
{
	struct process *process = scope->process;
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	*member = (struct type_member){.name = dwarf_diename(die),
				       .type = types_of(scope, die),
				       .is_base = dwarf_tag(die) == DW_TAG_inheritance,
				       .entry = arena_copy(process->arena, die, sizeof *die)};
	if (!member->type)
		return false;
	if (die_type_place_member(die, member->type->size, process->encoding.big_endian, &member->offset,
				  &member->width))
		return true;
	if (dwarf_formblock(dwarf_attr(die, DW_AT_data_member_location, &attribute), &block) == 0)
		member->place = (struct bytes){block.data, (size_t)block.length};
	return member->place.size;
}

static void add_variants(struct type *type, Dwarf_Die *variants)
{
	Dwarf_Die die, child;

	if (dw_reference(variants, DW_AT_discr, &die) && !read_member(type->scope, &die, &type->tag))
		return;
	dw_each_child (die, variants) {
		struct type_variant variant = {.is_default = !dwarf_hasattr(&die, DW_AT_discr_value)};
		if (dwarf_tag(&die) == DW_TAG_variant && !dwarf_hasattr(&die, DW_AT_discr_list) &&
		    (variant.is_default || dw_number(&die, DW_AT_discr_value, &variant.tag)) &&
		    dwarf_child(&die, &child) == 0 && read_member(type->scope, &child, &variant.member))
			vec_push(type->scope->process->arena, &type->variants, variant);
	}
}

static void add_children(struct type *type)
{
	struct arena *arena = type->scope->process->arena;
	struct type_member member;
	Dwarf_Die die;

	dw_each_child (die, type->entry) {
		int tag = dwarf_tag(&die);
		struct type_enumerator enumerator = {dwarf_diename(&die), 0};
		if (tag == DW_TAG_variant_part)
			add_variants(type, &die);
		else if (tag == DW_TAG_enumerator && enumerator.name &&
			 dw_number(&die, DW_AT_const_value, &enumerator.number))
			vec_push(arena, &type->enumerators, enumerator);
		else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) && !dw_flag(&die, DW_AT_declaration) &&
			 read_member(type->scope, &die, &member))
			vec_push(arena, &type->members, member);
	}
}

static void complete(struct type *type)
{
	if (type->kind == TYPE_POINTER)
		type->target = type->flavor == FLAVOR_FUNCTION ? NULL : types_of(type->scope, type->entry);
	else
		add_children(type);
}

/* 0 unless it is a constant. */
static uint64_t count_of(Dwarf_Die *range)
{
	uint64_t count, lower;
	Dwarf_Sword first = 0;
	Dwarf_Die unit;

	if (dw_number(range, DW_AT_count, &count))
		return count <= INT64_MAX ? count : 0;
	if (dwarf_diecu(range, &unit, NULL, NULL))
		dwarf_default_lower_bound(dwarf_srclang(&unit), &first);
	lower = (uint64_t)first;
	if ((dwarf_hasattr(range, DW_AT_lower_bound) && !dw_number(range, DW_AT_lower_bound, &lower)) ||
	    !dw_number(range, DW_AT_upper_bound, &count) || count == UINT32_MAX)
		return 0;
	return count + 1 - lower;
}

/* An array of several dimensions becomes an array of arrays. */
static void shape_array(struct type *type)
{
	struct scope *scope = type->scope;
	uint64_t counts[MAX_DIMENSIONS] = {0};
	size_t dimensions = 0;
	Dwarf_Die range;

	scope->depth++;
	type->target = scope->depth < MAX_DEPTH ? types_of(scope, type->entry) : NULL;
	scope->depth--;
	type->complete = NULL;
	dw_each_child (range, type->entry)
		if (dimensions < MAX_DIMENSIONS)
			counts[dimensions++] = count_of(&range);
	if (dwarf_hasattr(type->entry, DW_AT_bit_stride) || type->target == type)
		type->target = NULL;
	if (!type->target)
		return;
	bool by_columns = dwarf_hasattr(type->entry, DW_AT_ordering);
	for (size_t i = dimensions; i-- > 1;)
		type->target =
			type_array(scope->process->arena, type->target, counts[by_columns ? dimensions - 1 - i : i]);
	type->count = counts[by_columns && dimensions ? dimensions - 1 : 0];
	type->size = type->count * type->target->size;
}

static void classify_number(struct type *type, unsigned encoding)
{
	bool is_byte = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;

	type->kind = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? TYPE_REAL : TYPE_INTEGER;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (encoding == DW_ATE_complex_float)
		type->flavor = FLAVOR_COMPLEX;
	else if (encoding == DW_ATE_boolean)
		type->flavor = FLAVOR_BOOLEAN;
	else if (is_byte && type->name && strstr(type->name, "signed"))
		type->flavor = FLAVOR_BYTE;
	else if (is_byte || encoding == DW_ATE_UTF || type_is_named(type, "wchar_t") || type_is_named(type, "char"))
		type->flavor = FLAVOR_CHARACTER;
	else if (encoding > DW_ATE_unsigned_char)
		type->kind = TYPE_OTHER;
}

static void classify(struct type *type)
{
	int tag = dwarf_tag(type->entry);

	switch (tag) {
	case DW_TAG_base_type:
		classify_number(type, die_type_encoding(type->entry));
		break;
	case DW_TAG_enumeration_type:
		classify_number(type, die_type_encoding(type->entry));
		type->flavor = FLAVOR_ENUMERATION;
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type->flavor = FLAVOR_REFERENCE;
		__attribute__((fallthrough));
	case DW_TAG_pointer_type:
	case DW_TAG_unspecified_type:
		type->kind = TYPE_POINTER;
		break;
	case DW_TAG_array_type:
		type->kind = TYPE_ARRAY;
		shape_array(type);
		break;
	case DW_TAG_subroutine_type:
		/* One with a size is a pointer to a closure. */
		type->kind = dwarf_hasattr(type->entry, DW_AT_byte_size) ? TYPE_POINTER : TYPE_OTHER;
		type->flavor = FLAVOR_FUNCTION;
		break;
	default:
		type->kind = is_structure(tag) ? TYPE_STRUCTURE : TYPE_OTHER;
		if (is_structure(tag) && dwarf_hasattr(type->entry, DW_AT_declaration))
			type->flavor = FLAVOR_DECLARED;
		else if (tag == DW_TAG_union_type)
			type->flavor = FLAVOR_UNION;
	}
}

/* Another unit may define what this one only declares. */
static struct type *definition_of(struct scope *scope, Dwarf_Die *die)
{
	const char *name = qualified_name(scope->process, die);
	int tag = dwarf_tag(die) == DW_TAG_union_type ? DW_TAG_union_type : DW_TAG_structure_type;

	return name ? layouts_type(scope->process, name, die) ?: types_named(scope, name, NULL, tag) : NULL;
}

struct type *types_at(struct scope *scope, Dwarf_Die die)
{
	struct arena *arena = scope->process->arena;
	struct type *known = map_get(&scope->types, (uintptr_t)die.addr);
	uint64_t alignment = 0;
	Dwarf_Die unit;

	if (known)
		return known;
	if (dwarf_tag(&die) == DW_TAG_typedef)
		return die_type_of(&die, &unit) && dwarf_tag(&unit) != DW_TAG_typedef ? types_at(scope, unit) : NULL;
	struct dwarf_type *self = arena_new(arena, struct dwarf_type);
	dw_number(&die, DW_AT_alignment, &alignment);
	self->die = die;
	self->type = (struct type){
		.name = dwarf_diename(&die),
		.size = die_type_size(&die),
		.alignment = (uint32_t)alignment,
		.language = dwarf_diecu(&die, &unit, NULL, NULL) ? language_name((uint64_t)dwarf_srclang(&unit)) : NULL,
		.scope = scope,
		.entry = &self->die,
		.complete = complete};
	map_put(arena, &scope->types, (uintptr_t)die.addr, &self->type);
	classify(&self->type);
	if (self->type.flavor != FLAVOR_DECLARED || !(known = definition_of(scope, &die)))
		return &self->type;
	map_put(arena, &scope->types, (uintptr_t)die.addr, known);
	return known;
}

struct wanted_type {
	struct process *process;
	const char *name;
	Dwarf_Die *unit;
	int tag;
};

static bool is_wanted(struct index_entry *entry, void *context)
{
	const struct wanted_type *wanted = context;
	int tag = dwarf_tag(&entry->die) == DW_TAG_class_type ? DW_TAG_structure_type : dwarf_tag(&entry->die);

	return (!wanted->unit || entry->unit == wanted->unit->addr) && (!wanted->tag || tag == wanted->tag) &&
	       qualified_equal(dwarf_diename(&entry->die), qualified_last_part(wanted->name)) &&
	       qualified_equal(qualified_name(wanted->process, &entry->die), wanted->name);
}

struct type *types_named(struct scope *scope, const char *name, Dwarf_Die *unit, int tag)
{
	struct wanted_type wanted = {scope->process, name, unit, tag};
	const char *last = qualified_last_part(name);
	struct index_search search = {INDEX_TYPE, last, .accept = is_wanted, .context = &wanted, .unit = unit};
	struct index_entry *entry = index_find(scope->index, &search);

	if (entry)
		return types_at(scope, entry->die);
	if (unit)
		return types_named(scope, name, NULL, tag);
	/* What a class declares is not in the index. */
	if (last == name || scope->depth >= MAX_DEPTH)
		return NULL;
	scope->depth++;
	const char *outer_name = arena_string(scope->process->arena, name, (size_t)(last - name) - strlen("::"));
	struct type *outer = types_named(scope, outer_name, NULL, DW_TAG_structure_type);
	struct type *nested = outer ? types_nested(outer, last) : NULL;
	scope->depth--;
	return nested;
}

static bool find_argument(Dwarf_Die *parent, size_t *position, bool in_pack, Dwarf_Die *found)
{
	Dwarf_Die die;

	dw_each_child (die, parent) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_GNU_template_parameter_pack && !in_pack && find_argument(&die, position, true, found))
			return true;
		if ((tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter) &&
		    !(*position)--) {
			*found = die;
			return true;
		}
	}
	return false;
}

struct type *types_argument(struct type *type, size_t position)
{
	Dwarf_Die die;

	return type && type->scope && find_argument(type->entry, &position, false, &die) &&
			       dwarf_tag(&die) == DW_TAG_template_type_parameter
		       ? types_of(type->scope, &die)
		       : NULL;
}

bool types_number_argument(struct type *type, size_t position, uint64_t *number)
{
	Dwarf_Die die;

	return type->scope && find_argument(type->entry, &position, false, &die) &&
	       dw_number(&die, DW_AT_const_value, number);
}

struct type *types_nested(struct type *type, const char *name)
{
	Dwarf_Die die;

	if (!type->scope)
		return NULL;
	dw_each_child (die, type->entry) {
		int tag = dwarf_tag(&die);
		if ((tag == DW_TAG_typedef || tag == DW_TAG_enumeration_type || is_structure(tag)) &&
		    qualified_equal(dwarf_diename(&die) ?: "", name))
			return types_at(type->scope, die);
	}
	return NULL;
}
