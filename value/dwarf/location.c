#include "value/dwarf/location.h"

#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"
#include "value/dwarf/interpreter.h"

static struct piece piece_of_constant(Dwarf_Attribute *attribute, uint64_t size)
{
	struct piece piece = {PIECE_NUMBER, 64, .size = size * 8};
	const char *text = dwarf_formstring(attribute);
	Dwarf_Block block;

	if (text)
		return (struct piece){PIECE_BYTES, .size = piece.size,
				      .bytes = {(const uint8_t *)text, strlen(text) + 1}};
	if (dwarf_formblock(attribute, &block) == 0)
		return (struct piece){PIECE_BYTES, .size = piece.size, .bytes = {block.data, (size_t)block.length}};
	/* Compilers write a negative number with DW_FORM_sdata, so any other form is extended with zeros. */
	if (dwarf_formudata(attribute, &piece.number) != 0)
		piece.kind = PIECE_LOST;
	return piece;
}

void location_of_variable(const struct location_frame *frame, Dwarf_Die *variable, uint64_t size,
			  struct storage *storage)
{
	Dwarf_Attribute attribute;

	storage->count = 0;
	if (!dwarf_hasattr(variable, DW_AT_location) && dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		storage->pieces[storage->count++] = piece_of_constant(&attribute, size);
	else
		interpreter_pieces(frame, dwarf_attr_integrate(variable, DW_AT_location, &attribute), size, storage);
}

bool location_bound(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *bound)
{
	Dwarf_Die variable, type;
	struct storage storage;

	if (!attribute)
		return false;
	if (dw_is_block(attribute))
		return interpreter_number(frame, attribute, bound);
	if (!dwarf_formref_die(attribute, &variable))
		return dwarf_formudata(attribute, bound) == 0;
	uint64_t size = die_type_of(&variable, &type) ? die_type_size(&type) : 0;
	if (!size || size > sizeof *bound)
		return false;
	location_of_variable(frame, &variable, size, &storage);
	return storage_read(frame->variables->process, &storage, 0, (unsigned)size * 8, false, bound) == STORAGE_KNOWN;
}

bool location_count(const struct location_frame *frame, Dwarf_Die *range, uint64_t *count)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword first = 0;
	Dwarf_Die unit;

	if (dwarf_attr_integrate(range, DW_AT_count, &attribute))
		return location_bound(frame, &attribute, count);
	if (dwarf_diecu(range, &unit, NULL, NULL))
		dwarf_default_lower_bound(dwarf_srclang(&unit), &first);
	uint64_t lower = (uint64_t)first;
	if ((dwarf_attr_integrate(range, DW_AT_lower_bound, &attribute) &&
	     !location_bound(frame, &attribute, &lower)) ||
	    !location_bound(frame, dwarf_attr_integrate(range, DW_AT_upper_bound, &attribute), count))
		return false;
	*count = (*count + 1 - lower) & word_mask(frame->variables->process->encoding);
	return true;
}
