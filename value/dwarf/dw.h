/* Attributes and children of libdw's DIEs. An attribute may also come from an abstract origin or a specification. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

/* Loops with the Dwarf_Die `child` at each child. */
#define dw_each_child(child, parent)                                        \
	for (int child##_end = dwarf_child(parent, &(child)); !child##_end; \
	     child##_end = dwarf_siblingof(&(child), &(child)))

static inline bool dw_flag(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

static inline bool dw_number(Dwarf_Die *die, unsigned name, uint64_t *number)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

/* `target` may be `die`. */
static inline bool dw_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

/* The DIE's own attribute by its name in DWARF 5, or else by the one that GNU gave it before. NULL if it has none. */
static inline Dwarf_Attribute *dw_either(Dwarf_Die *die, unsigned name, unsigned gnu_name, Dwarf_Attribute *attribute)
{
	return dwarf_attr(die, name, attribute) ? attribute : dwarf_attr(die, gnu_name, attribute);
}

static inline bool dw_is_block(Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	return dwarf_formblock(attribute, &block) == 0;
}

/* Go writes an expression as a block, which libdw refuses from DWARF 4 on. A short one has the same bytes either way.
 */
static inline Dwarf_Attribute *dw_as_expression(Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	if (attribute && attribute->form == DW_FORM_block1 && dwarf_formblock(attribute, &block) == 0 &&
	    block.length <= INT8_MAX)
		attribute->form = DW_FORM_exprloc;
	return attribute;
}

/* The DIE of which this one is an instance, or itself. */
static inline Dwarf_Die dw_origin(Dwarf_Die die)
{
	enum {
		MAX_ORIGINS = 16
	};
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	for (unsigned i = 0;
	     i < MAX_ORIGINS && dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &origin); i++)
		die = origin;
	return die;
}
