#include "value/plain/printer.h"

#include "value/dwarf/die_type.h"

#include <dwarf.h>
#include <stdio.h>

void printer_add(struct printer *printer, const char *format, ...)
{
	size_t room = sizeof printer->text - printer->length;
	va_list arguments;

	if (printer->is_full)
		return;
	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(printer->text + printer->length, room, format, arguments);
	va_end(arguments);
	/* Half a number would be a wrong number. */
	printer->is_full = length >= room;
	printer->length += printer->is_full ? 0 : length;
	printer->text[printer->length] = '\0';
}

bool printer_step(struct printer *printer)
{
	printer->is_full |= ++printer->steps > PRINTER_MAX_STEPS;
	return !printer->is_full;
}

bool printer_note(struct printer *printer, enum storage_state state)
{
	static const char *const texts[] = {[STORAGE_KNOWN] = "",
					    [STORAGE_LOST] = "<optimized out>",
					    [STORAGE_UNREADABLE] = PRINTER_UNREADABLE,
					    [STORAGE_SYNTHETIC] = "<synthetic pointer>"};

	printer->states |= 1u << state;
	printer_add(printer, "%s", texts[state]);
	return state == STORAGE_KNOWN;
}

bool printer_read(struct printer *printer, const struct object *object, uint64_t offset, unsigned size,
		  uint64_t *number)
{
	Dwarf_Die type = object->type;
	unsigned encoding = die_type_encoding(&type);
	bool is_real = encoding == DW_ATE_float || encoding == DW_ATE_complex_float;

	return printer_note(printer, storage_read(printer->process, object->storage, object->offset + offset, size,
						  is_real, number));
}

void printer_character(struct printer *printer, uint8_t character, uint8_t quote)
{
	static const char letters[] = "abtnvfr";

	if (character == quote || character == '\\')
		printer_add(printer, "\\%c", character);
	else if (character >= '\a' && character <= '\r')
		printer_add(printer, "\\%c", letters[character - '\a']);
	else if (character < ' ' || character == 0x7f || (character > 0x7f && quote == '\''))
		printer_add(printer, "\\%03o", character);
	else
		printer_add(printer, "%c", character);
}
