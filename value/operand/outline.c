#include "value/operand/outline.h"

#include "symbolize/dwarf/references.h"
#include "symbolize/language.h"
#include "symbolize/units.h"
#include "value/dwarf/declared.h"

enum {
	MAX_DEPTH = 32
};

struct outline {
	struct type type;
	struct outlines *outlines;
	struct die die;
};

/* What types_of() or types_at() makes of the entry. */
static struct type *ask_libdw(struct outlines *outlines, const struct die *die, bool is_holder)
{
	struct scope *scope = declared_scope(outlines->variables, outlines->module);
	Dwarf_Die entry;

	if (!scope || !units_entry(die, &entry))
		return NULL;
	return is_holder ? types_of(scope, &entry) : types_at(scope, entry);
}

static bool has(const struct die *die, unsigned name)
{
	return die_attribute(die, name, &(struct attribute){0});
}

/* Leaves the number alone if there is no such attribute. False if there is one that is no constant. */
static bool read_constant(const struct die *die, unsigned name, uint64_t *number)
{
	struct attribute attribute;

	if (!die_attribute(die, name, &attribute))
		return true;
	*number = attribute.value;
	/* Before DWARF 4, the long forms may also be offsets of lists. */
	return attribute.form == DW_FORM_data1 || attribute.form == DW_FORM_data2 || attribute.form == DW_FORM_udata ||
	       attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const ||
	       ((attribute.form == DW_FORM_data4 || attribute.form == DW_FORM_data8) && die->unit->version >= 4);
}

/* False for a virtual base, a bit field in the old notation, and the like. */
static bool add_member(struct outline *self, const struct die *die)
{
	uint64_t bytes = 0, bits = 0, width = 0;

	if (!read_constant(die, DW_AT_data_member_location, &bytes) || !read_constant(die, DW_AT_bit_size, &width) ||
	    !read_constant(die, DW_AT_data_bit_offset, &bits) || has(die, DW_AT_bit_offset))
		return false;
	struct type_member member = {die_string(die, DW_AT_name), outline_of(self->outlines, die), bytes * 8 + bits,
				     (unsigned)min_u64(width, UINT16_MAX),
				     .is_base = die_tag(die) == DW_TAG_inheritance};
	if (member.type)
		vec_push(die->unit->file->arena, &self->type.members, member);
	return true;
}

static void add_members(struct type *type)
{
	struct outline *self = (struct outline *)type;
	bool is_plain = true;
	struct die die;

	for (bool more = die_child(&self->die, &die); more && is_plain; more = die_sibling(&die, &die)) {
		if ((die_tag(&die) == DW_TAG_member || die_tag(&die) == DW_TAG_inheritance) &&
		    !die_number(&die, DW_AT_declaration))
			is_plain = add_member(self, &die);
	}
	if (is_plain)
		return;
	struct type *whole = ask_libdw(self->outlines, &self->die, false);
	type->members = whole ? type_complete(whole)->members : (__typeof__(type->members)){0};
}

static void add_target(struct type *type)
{
	struct outline *self = (struct outline *)type;

	type->target = outline_of(self->outlines, &self->die);
}

/* False unless it has one dimension, whose size is a constant. */
static bool shape_array(struct outline *self)
{
	struct type *type = &self->type;
	uint64_t last = UINT64_MAX;
	struct die range;

	if (!die_child(&self->die, &range) || has(&range, DW_AT_lower_bound) ||
	    !read_constant(&range, DW_AT_upper_bound, &last) || !read_constant(&range, DW_AT_count, &type->count) ||
	    die_sibling(&range, &range) || self->outlines->depth == MAX_DEPTH)
		return false;
	type->count = type->count ?: last + 1;
	self->outlines->depth++;
	add_target(type);
	self->outlines->depth--;
	type->size = type->target ? type->count * type->target->size : 0;
	return type->target && type->count <= INT32_MAX;
}

static bool classify(struct outline *self)
{
	struct type *type = &self->type;
	unsigned tag = die_tag(&self->die);
	uint64_t encoding = die_number(&self->die, DW_AT_encoding);

	switch (tag) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		type->kind = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? TYPE_REAL : TYPE_INTEGER;
		return type->size && encoding <= DW_ATE_unsigned_char;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type->kind = TYPE_POINTER;
		type->flavor = tag == DW_TAG_pointer_type ? FLAVOR_PLAIN : FLAVOR_REFERENCE;
		type->size = type->size ?: self->die.unit->encoding.word;
		type->complete = add_target;
		return true;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type->kind = TYPE_STRUCTURE;
		type->complete = add_members;
		return !has(&self->die, DW_AT_declaration) && !has(&self->die, DW_AT_signature);
	case DW_TAG_array_type:
		type->kind = TYPE_ARRAY;
		return shape_array(self);
	default:
		return false;
	}
}

/* NULL if the type is not plain. */
static struct type *plain_type(struct outlines *outlines, const struct die *die)
{
	struct arena *arena = die->unit->file->arena;
	uint64_t key = (uintptr_t)(die->unit->bytes.data + die->offset);
	struct outline *self = map_get(&outlines->known, key);

	if (self)
		return &self->type;
	self = arena_new(arena, struct outline);
	*self = (struct outline){{.name = die_string(die, DW_AT_name)}, outlines, *die};
	if (!read_constant(die, DW_AT_byte_size, &self->type.size) || !classify(self))
		return NULL;
	map_put(arena, &outlines->known, key, self);
	return &self->type;
}

static bool is_wrapper(unsigned tag)
{
	return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

struct type *outline_of(struct outlines *outlines, const struct die *holder)
{
	struct attribute attribute;
	struct die die = *holder;
	struct type *type = NULL;

	/* A unit that dwz shares names no language, and is reached only from one that has passed this test. */
	for (unsigned i = 0; i < MAX_DEPTH && (!die.unit->language || language_is_c_like(die.unit->language)); i++) {
		if (!die_inherited(&die, DW_AT_type, &attribute))
			return NULL;
		if (!attribute_reference(&attribute, &die))
			break;
		if (!is_wrapper(die_tag(&die))) {
			type = plain_type(outlines, &die);
			break;
		}
	}
	return type ?: ask_libdw(outlines, holder, true);
}
