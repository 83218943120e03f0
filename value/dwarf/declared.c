#include "value/dwarf/declared.h"

#include "value/dwarf/dw.h"

enum {
	MAX_DIMENSIONS = 16
};

struct scope *declared_scope(struct variables *variables, struct module *module)
{
	struct scope *scope = map_get(&variables->modules, (uintptr_t)module);

	if (scope || !module || !(scope = types_open(variables->process, module)))
		return scope;
	if (variables->is_thrifty)
		index_be_thrifty(scope->index);
	map_put(variables->process->arena, &variables->modules, (uintptr_t)module, scope);
	return scope;
}

/* An array whose bounds the frame or a descriptor holds. Those whose elements lie apart are not understood. */
static struct value sized_array(const struct location_frame *outer, struct value array)
{
	struct location_frame frame = *outer;
	Dwarf_Die *entry = array.type->entry, ranges[MAX_DIMENSIONS], range;
	struct type *type = types_of(array.type->scope, entry);
	bool by_columns = dwarf_hasattr(entry, DW_AT_ordering) || dwarf_hasattr(entry, DW_AT_data_location);
	Dwarf_Attribute attribute;
	size_t dimensions = 0;
	uint64_t number;

	frame.object = array.storage ? 0 : array.address;
	if (dwarf_attr(entry, DW_AT_data_location, &attribute) &&
	    (!location_bound(&frame, &attribute, &array.address) || !array.address))
		return value_failed(array, "it is not allocated");
	dw_each_child (range, entry)
		if (dimensions < MAX_DIMENSIONS)
			ranges[dimensions++] = range;
	for (size_t i = 0; i < dimensions && type; i++) {
		range = ranges[by_columns ? i : dimensions - 1 - i];
		if (dwarf_attr(&range, DW_AT_byte_stride, &attribute) &&
		    (!location_bound(&frame, &attribute, &number) || number != type->size))
			return value_failed(array, "its elements do not lie in a row");
		if (!location_count(&frame, &range, &number))
			return array;
		type = type_array(array.process->arena, type, number);
	}
	array.type = type && dimensions ? type : array.type;
	return array;
}

struct value declared_value(const struct location_frame *frame, Dwarf_Die *variable, struct storage *storage)
{
	struct scope *scope = declared_scope(frame->variables, frame->scopes->module);
	struct value value = value_at(frame->variables->process, scope ? types_of(scope, variable) : NULL, 0);
	bool has_place = false;

	value.entry = variable;
	if (value.failure)
		return value;
	location_of_variable(frame, variable, value.type->size, storage);
	for (size_t i = 0; i < storage->count; i++)
		has_place |= storage->pieces[i].kind != PIECE_LOST;
	if (!has_place)
		return value_failed(value, VALUE_OPTIMIZED_OUT);
	if (storage->count == 1 && storage->pieces->kind == PIECE_MEMORY && storage->pieces->size == UINT64_MAX)
		value.address = storage->pieces->number & word_mask(value.process->encoding);
	else
		value.storage = storage;
	return value.type->kind == TYPE_ARRAY && !value.type->size && value.type->entry ? sized_array(frame, value)
											: value;
}
