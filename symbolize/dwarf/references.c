#include "symbolize/dwarf/references.h"

#include "symbolize/dwarf/directory.h"

enum {
	MAX_ORIGINS = 16
};

static bool names_origin(const struct attribute *attribute)
{
	return attribute->name == DW_AT_abstract_origin || attribute->name == DW_AT_specification;
}

static bool die_in_file(struct debug_file *file, uint64_t offset, struct die *die)
{
	struct unit *unit = file ? directory_unit_around(file, offset) : NULL;

	return unit && die_at(unit, offset - unit->offset, die);
}

bool attribute_reference(const struct attribute *attribute, struct die *die)
{
	struct unit *unit = attribute->unit;

	switch (attribute->form) {
	case DW_FORM_ref_addr:
		if (unit->parts)
			return die_at(unit, attribute->value, die);
		if (attribute->value - unit->offset < unit->bytes.size)
			return die_at(unit, attribute->value - unit->offset, die);
		return die_in_file(unit->file, attribute->value, die);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return die_in_file(debug_file_shared(unit->file), attribute->value, die);
	default:
		return forms_is_near_reference(attribute->form) && die_at(unit, attribute->value, die);
	}
}

bool die_origin(const struct die *die, struct die *origin)
{
	struct attribute attribute;

	for (struct attributes each = attributes_of(die); attributes_next(&each, &attribute);)
		if (names_origin(&attribute))
			return attribute_reference(&attribute, origin);
	return false;
}

bool die_inherited(const struct die *die, unsigned name, struct attribute *attribute)
{
	struct die holder = *die;

	for (unsigned i = 0; i < MAX_ORIGINS; i++) {
		struct attribute origin = {0};
		for (struct attributes each = attributes_of(&holder); attributes_next(&each, attribute);) {
			if (attribute->name == name)
				return true;
			if (names_origin(attribute))
				origin = *attribute;
		}
		if (!origin.name || !attribute_reference(&origin, &holder))
			break;
	}
	return false;
}

const char *die_string(const struct die *die, unsigned name)
{
	struct attribute attribute;

	return die_inherited(die, name, &attribute) ? attribute_string(&attribute) : NULL;
}
