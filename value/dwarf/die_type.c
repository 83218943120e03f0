#include "value/dwarf/die_type.h"

#include "base/vec.h"
#include "value/dwarf/dw.h"
#include "value/dwarf/qualified.h"

#include <inttypes.h>

enum {
	MAX_NAME_PARTS = 64,
	MAX_PART_LENGTH = 1024,
};

bool die_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Die definition;

	if (!dw_reference(die, DW_AT_type, type))
		return false;
	/* A type unit may hold a typedef, and a typedef may lead to a type unit. */
	for (unsigned i = 0; i < MAX_NAME_PARTS && dwarf_peel_type(type, type) == 0; i++) {
		if (!dw_reference(type, DW_AT_signature, &definition))
			return true;
		*type = definition;
	}
	return false;
}

uint64_t die_type_size(Dwarf_Die *type)
{
	Dwarf_Word size;
	Dwarf_Die unit;
	uint8_t address_size;

	if (dwarf_aggregate_size(type, &size) == 0)
		return size;
	/* libdw knows the size of neither a pointer to a data member nor std::nullptr_t. */
	bool is_word = dwarf_tag(type) == DW_TAG_unspecified_type ||
		       (dwarf_tag(type) == DW_TAG_ptr_to_member_type && die_type_of(type, &unit) &&
			dwarf_tag(&unit) != DW_TAG_subroutine_type);
	return is_word && dwarf_diecu(type, &unit, &address_size, NULL) ? address_size : 0;
}

unsigned die_type_encoding(Dwarf_Die *type)
{
	uint64_t encoding;
	Dwarf_Die base;

	if (dw_number(type, DW_AT_encoding, &encoding) ||
	    (dwarf_tag(type) == DW_TAG_enumeration_type && die_type_of(type, &base) &&
	     dw_number(&base, DW_AT_encoding, &encoding)))
		return (unsigned)encoding;
	return 0;
}

bool die_type_place_member(Dwarf_Die *member, uint64_t type_size, bool big_endian, uint64_t *offset,
			   unsigned *bit_width)
{
	uint64_t bytes = 0, bits = 0, width = 0, unit;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;

	if (dwarf_attr(member, DW_AT_data_member_location, &attribute) && dwarf_formudata(&attribute, &bytes) != 0) {
		if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1 ||
		    operations->atom != DW_OP_plus_uconst)
			return false;
		bytes = operations->number;
	}
	dw_number(member, DW_AT_bit_size, &width);
	/* Before DWARF 4, a bit field's offset counted from the highest bit of a storage unit. */
	if (!dw_number(member, DW_AT_data_bit_offset, &bits) && dw_number(member, DW_AT_bit_offset, &bits) &&
	    !big_endian)
		bits = (dw_number(member, DW_AT_byte_size, &unit) ? unit : type_size) * 8 - bits - width;
	*offset += bytes * 8 + bits;
	*bit_width = (unsigned)min_u64(width, UINT16_MAX);
	return true;
}

struct naming {
	struct arena *arena;
	unsigned parts;          /* so far; a cyclic type ends at the limit */
	bool has_keywords;       /* C writes "struct" before a tag, and other languages do not */
	struct process *process; /* for names with their namespaces, or NULL */
};

static const char *own_name(const struct naming *naming, Dwarf_Die *type)
{
	return naming->process ? qualified_name(naming->process, type) : dwarf_diename(type);
}

static const char *name_type_of(struct naming *naming, Dwarf_Die *die, const char *declarator);

static const char *joined(struct naming *naming, const char *left, const char *right)
{
	return arena_printf(naming->arena, "%.*s%s%.*s", MAX_PART_LENGTH, left, *left && *right ? " " : "",
			    MAX_PART_LENGTH, right);
}

/* Arrays and functions bind more tightly than pointers. */
static const char *bound(struct naming *naming, const char *declarator)
{
	return *declarator == '*' || *declarator == '&' ? arena_printf(naming->arena, "(%s)", declarator) : declarator;
}

static const char *name_array(struct naming *naming, Dwarf_Die *type, const char *declarator)
{
	Dwarf_Die range;

	declarator = bound(naming, declarator);
	dw_each_child (range, type) {
		uint64_t count, lower = 0;
		if (++naming->parts > MAX_NAME_PARTS)
			break;
		bool known = dw_number(&range, DW_AT_count, &count);
		if (!known && dw_number(&range, DW_AT_upper_bound, &count)) {
			dw_number(&range, DW_AT_lower_bound, &lower);
			count += 1 - lower;
			known = true;
		}
		declarator = known ? arena_printf(naming->arena, "%s[%" PRIu64 "]", declarator, count)
				   : arena_printf(naming->arena, "%s[]", declarator);
	}
	return name_type_of(naming, type, declarator);
}

static const char *name_function(struct naming *naming, Dwarf_Die *type, const char *declarator)
{
	bool is_prototyped = dw_flag(type, DW_AT_prototyped);
	const char *list = "";
	Dwarf_Die parameter;

	dw_each_child (parameter, type) {
		bool is_rest = dwarf_tag(&parameter) == DW_TAG_unspecified_parameters;
		if (++naming->parts > MAX_NAME_PARTS || (is_rest && !*list))
			break;
		list = arena_printf(naming->arena, "%s%s%s", list, *list ? ", " : "",
				    is_rest ? "..." : name_type_of(naming, &parameter, ""));
	}
	return name_type_of(naming, type,
			    arena_printf(naming->arena, "%s(%s)", bound(naming, declarator),
					 !*list && is_prototyped ? "void" : list));
}

/* The qualifier of a pointer stands behind its star, and any other before the type. */
static const char *name_qualified(struct naming *naming, Dwarf_Die *type, const char *qualifier, const char *declarator)
{
	Dwarf_Die inner = *type;

	for (unsigned i = 0; i < MAX_NAME_PARTS && dw_reference(&inner, DW_AT_type, &inner); i++) {
		int tag = dwarf_tag(&inner);
		/* gcc puts an array's qualifier on its elements too. */
		if (tag == dwarf_tag(type))
			return name_type_of(naming, type, declarator);
		if (tag == DW_TAG_pointer_type && !dwarf_diename(&inner))
			return name_type_of(naming, type, joined(naming, qualifier, declarator));
		if (dwarf_diename(&inner) || tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
			break;
	}
	return joined(naming, qualifier, name_type_of(naming, type, declarator));
}

static const char *name_tagged(struct naming *naming, Dwarf_Die *type, const char *keyword, const char *declarator)
{
	const char *name = own_name(naming, type);

	return joined(naming, name && !naming->has_keywords ? name : joined(naming, keyword, name ? name : "{...}"),
		      declarator);
}

static const char *name_type_of(struct naming *naming, Dwarf_Die *die, const char *declarator)
{
	Dwarf_Die type;

	if (++naming->parts > MAX_NAME_PARTS)
		return joined(naming, "...", declarator);
	if (!dw_reference(die, DW_AT_type, &type))
		return joined(naming, "void", declarator);
	if (dwarf_hasattr(&type, DW_AT_signature) && !dw_reference(&type, DW_AT_signature, &type))
		return joined(naming, "?", declarator);
	int tag = dwarf_tag(&type);
	switch (tag) {
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return name_tagged(naming, &type, tag == DW_TAG_class_type ? "class" : "struct", declarator);
	case DW_TAG_union_type:
		return name_tagged(naming, &type, "union", declarator);
	case DW_TAG_enumeration_type:
		return name_tagged(naming, &type, "enum", declarator);
	default:
		if (dwarf_diename(&type))
			return joined(naming, own_name(naming, &type), declarator);
	}
	switch (tag) {
	case DW_TAG_pointer_type:
	case DW_TAG_ptr_to_member_type:
		return name_type_of(
			naming, &type,
			arena_printf(naming->arena, tag == DW_TAG_pointer_type ? "*%s" : "::*%s", declarator));
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return name_type_of(
			naming, &type,
			arena_printf(naming->arena, tag == DW_TAG_reference_type ? "&%s" : "&&%s", declarator));
	case DW_TAG_const_type:
		return name_qualified(naming, &type, "const", declarator);
	case DW_TAG_volatile_type:
		return name_qualified(naming, &type, "volatile", declarator);
	case DW_TAG_restrict_type:
		return name_qualified(naming, &type, "restrict", declarator);
	case DW_TAG_atomic_type:
		return name_qualified(naming, &type, "_Atomic", declarator);
	case DW_TAG_array_type:
		return name_array(naming, &type, declarator);
	case DW_TAG_subroutine_type:
		return name_function(naming, &type, declarator);
	default:
		return joined(naming, "?", declarator);
	}
}

static const char *name_of(struct arena *arena, Dwarf_Die *die, struct process *process)
{
	Dwarf_Die origin = dw_origin(*die), unit;

	if (!dwarf_hasattr_integrate(die, DW_AT_type))
		return NULL;
	int language = dwarf_diecu(&origin, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
	/* A unit that dwz shares names no language. */
	if (language < 0 && dwarf_diecu(die, &unit, NULL, NULL))
		language = dwarf_srclang(&unit);
	struct naming naming = {arena, 0,
				language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
					language == DW_LANG_C11,
				process};
	return name_type_of(&naming, die, "");
}

const char *die_type_name_of(struct arena *arena, Dwarf_Die *die)
{
	return name_of(arena, die, NULL);
}

const char *die_type_full_name_of(struct process *process, Dwarf_Die *die)
{
	return name_of(process->arena, die, process);
}
