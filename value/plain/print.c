#include "value/plain/print.h"

#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"
#include "value/plain/scalar.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	MAX_DEPTH = 4, /* of structures, arrays and references within each other */
	MAX_ELEMENTS = 16,
	MAX_DIMENSIONS = 8,
};

static void print_object(struct printer *printer, struct object *object, unsigned depth);

static bool member_of(struct printer *printer, const struct object *whole, Dwarf_Die *member, struct object *part)
{
	*part = *whole;
	return die_type_of(member, &part->type) &&
	       die_type_place_member(member, die_type_size(&part->type), printer->process->encoding.big_endian,
				     &part->offset, &part->width);
}

/* The variant that an enumeration of Rust holds. */
static bool find_variant(struct printer *printer, const struct object *whole, Dwarf_Die *variants, Dwarf_Die *found)
{
	uint64_t tag = 0, constant, bits = 0;
	bool has_default = false;
	struct object part;
	Dwarf_Die die;

	if (dw_reference(variants, DW_AT_discr, &die)) {
		bits = member_of(printer, whole, &die, &part) ? die_type_size(&part.type) * 8 : 0;
		if (!bits || bits > 64)
			return printer_note(printer, STORAGE_LOST);
		if (!printer_read(printer, &part, 0, (unsigned)bits, &tag))
			return false;
	}
	dw_each_child (die, variants) {
		if (!printer_step(printer))
			return false;
		if (dwarf_tag(&die) != DW_TAG_variant)
			continue;
		bool is_default = !dw_number(&die, DW_AT_discr_value, &constant);
		if (is_default || low_bits(constant, (unsigned)bits) == tag)
			*found = die;
		if (!is_default && low_bits(constant, (unsigned)bits) == tag)
			return true;
		has_default |= is_default;
	}
	return has_default;
}

static void print_members(struct printer *printer, const struct object *whole, Dwarf_Die *parent, unsigned depth)
{
	const char *separator = "";
	Dwarf_Die member, variant;
	struct object part;

	dw_each_child (member, parent) {
		int tag = dwarf_tag(&member);
		if (!printer_step(printer))
			return;
		if (tag == DW_TAG_variant_part && dwarf_tag(parent) != DW_TAG_variant &&
		    find_variant(printer, whole, &member, &variant))
			print_members(printer, whole, &variant, depth);
		/* A static member is a declaration. */
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dw_flag(&member, DW_AT_declaration) ||
		    !member_of(printer, whole, &member, &part))
			continue;
		const char *name = dwarf_diename(tag == DW_TAG_member ? &member : &part.type);
		printer_add(printer, "%s", separator);
		if (name)
			printer_add(printer, tag == DW_TAG_member ? "%s = " : "<%s> = ", name);
		print_object(printer, &part, depth + 1);
		separator = ", ";
	}
}

struct array {
	struct object element; /* the first */
	uint64_t element_size;
	size_t dimensions;
	uint64_t counts[MAX_DIMENSIONS];
};

static bool measure_array(struct printer *printer, struct object *object, struct array *array)
{
	Dwarf_Die range;

	*array = (struct array){.element = {.storage = object->storage, .offset = object->offset}};
	/* Fortran's and Ada's arrays with descriptors or strides lie otherwise. */
	if (!die_type_of(&object->type, &array->element.type) || dwarf_hasattr(&object->type, DW_AT_data_location) ||
	    dwarf_hasattr(&object->type, DW_AT_ordering) || dwarf_hasattr(&object->type, DW_AT_bit_stride))
		return false;
	array->element_size = die_type_size(&array->element.type);
	dw_each_child (range, &object->type)
		if (array->dimensions == MAX_DIMENSIONS ||
		    !location_count(printer->frame, &range, &array->counts[array->dimensions++]))
			return false;
	return array->dimensions && array->element_size;
}

/* Up to the first NUL, since what follows in a buffer is stale. An array of bytes is shown whole. */
static bool print_characters(struct printer *printer, const struct object *first, uint64_t count)
{
	uint8_t text[PRINTER_MAX_STRING];
	Dwarf_Die type = first->type;
	bool are_bytes = strstr(dwarf_diename(&type) ? dwarf_diename(&type) : "", "signed");
	uint64_t character = 1;
	size_t length = 0;

	for (; length < min_u64(count, sizeof text); length++) {
		if (storage_read(printer->process, first->storage, first->offset + length * 8, 8, false, &character) !=
		    STORAGE_KNOWN)
			return false;
		if (are_bytes && (character < ' ' || character >= 0x7f))
			return false;
		if (!character)
			break;
		text[length] = (uint8_t)character;
	}
	printer_note(printer, STORAGE_KNOWN);
	printer_add(printer, "\"");
	for (size_t i = 0; i < length; i++)
		printer_character(printer, text[i], '"');
	printer_add(printer, character && length < count ? "\"..." : "\"");
	return true;
}

static void print_elements(struct printer *printer, const struct array *array, size_t dimension, uint64_t offset,
			   unsigned depth)
{
	struct object element = array->element;
	uint64_t count = array->counts[dimension], stride = array->element_size * 8;
	bool is_last = dimension + 1 == array->dimensions;

	element.offset = offset;
	if (is_last && scalar_is_character(&element.type) && print_characters(printer, &element, count))
		return;
	for (size_t i = dimension + 1; i < array->dimensions; i++)
		stride *= array->counts[i];
	printer_add(printer, "{");
	for (uint64_t i = 0; i < count && printer_step(printer); i++, element.offset += stride) {
		printer_add(printer, "%s", i ? ", " : "");
		if (i == MAX_ELEMENTS || depth >= MAX_DEPTH) {
			printer_add(printer, "...");
			break;
		}
		if (is_last)
			print_object(printer, &element, depth + 1);
		else
			print_elements(printer, array, dimension + 1, element.offset, depth + 1);
	}
	printer_add(printer, "}");
}

static void print_reference(struct printer *printer, struct object *object, unsigned depth)
{
	struct storage storage;
	struct object target = {.storage = &storage};
	uint64_t address;

	if (!printer_read(printer, object, 0, printer->process->encoding.word * 8u, &address))
		return;
	printer_add(printer, "@0x%" PRIx64, address);
	if (depth >= MAX_DEPTH || !die_type_of(&object->type, &target.type) ||
	    dwarf_tag(&target.type) == DW_TAG_subroutine_type)
		return;
	printer_add(printer, ": ");
	storage_in_memory(&storage, address);
	print_object(printer, &target, depth + 1);
}

static void print_object(struct printer *printer, struct object *object, unsigned depth)
{
	struct array array;

	switch (dwarf_tag(&object->type)) {
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		printer_add(printer, "{");
		if (depth >= MAX_DEPTH || dw_flag(&object->type, DW_AT_declaration))
			printer_add(printer, "...");
		else
			print_members(printer, object, &object->type, depth);
		printer_add(printer, "}");
		break;
	case DW_TAG_array_type:
		if (measure_array(printer, object, &array))
			print_elements(printer, &array, 0, object->offset, depth);
		else
			printer_add(printer, "{...}");
		break;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		print_reference(printer, object, depth);
		break;
	default:
		scalar_print(printer, object);
	}
}

const char *print_variable(const struct location_frame *frame, Dwarf_Die *variable, char text[PRINT_MAX_TEXT])
{
	struct printer printer = {.frame = frame, .process = frame->variables->process};
	struct storage storage;
	struct object object = {.storage = &storage};
	bool has_place = false;

	if (!die_type_of(variable, &object.type))
		return NULL;
	location_of_variable(frame, variable, die_type_size(&object.type), &storage);
	for (size_t i = 0; i < storage.count; i++)
		has_place |= storage.pieces[i].kind != PIECE_LOST;
	if (!has_place)
		return NULL;
	print_object(&printer, &object, 0);
	if (printer.states == 1u << STORAGE_LOST)
		return NULL;
	if (printer.states == 1u << STORAGE_UNREADABLE)
		return PRINTER_UNREADABLE;
	snprintf(text, PRINT_MAX_TEXT, "%s%s", printer.text, printer.is_full ? "..." : "");
	return text;
}
