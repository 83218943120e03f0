#include "value/plain/scalar.h"

#include "symbolize/demangle.h"
#include "symbolize/symbols.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"
#include "value/plain/real.h"

#include <inttypes.h>

enum {
	WIDE_BITS = 128
};

static bool is_signed(unsigned encoding)
{
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

bool scalar_is_character(Dwarf_Die *type)
{
	unsigned encoding = die_type_encoding(type);

	return dwarf_tag(type) == DW_TAG_base_type && die_type_size(type) == 1 &&
	       (encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF);
}

static void print_integer(struct printer *printer, uint64_t number, unsigned bits, bool has_sign)
{
	if (has_sign)
		printer_add(printer, "%" PRId64, sign_extend(number, bits));
	else
		printer_add(printer, "%" PRIu64, number);
}

static void print_wide_integer(struct printer *printer, struct object *object)
{
	unsigned high_at = printer->process->encoding.big_endian ? 0 : 64;
	char text[REAL_TEXT_SIZE];
	uint64_t high, low;

	if (printer_read(printer, object, high_at, 64, &high) && printer_read(printer, object, 64 - high_at, 64, &low))
		printer_add(printer, "%s",
			    real_wide_integer(high, low, is_signed(die_type_encoding(&object->type)), text));
}

static bool print_real(struct printer *printer, struct object *object, size_t offset, size_t size)
{
	const char *name = dwarf_diename(&object->type);
	uint8_t bytes[REAL_MAX_SIZE];
	char text[REAL_TEXT_SIZE];

	for (size_t i = 0; i < size; i++) {
		uint64_t byte;
		if (!printer_read(printer, object, (offset + i) * 8, 8, &byte))
			return false;
		bytes[i] = (uint8_t)byte;
	}
	bool known = real_text(printer->process->machine, name ? name : "", (struct bytes){bytes, size}, text);
	printer_add(printer, "%s", known ? text : "<unknown format>");
	return known;
}

static void print_complex(struct printer *printer, struct object *object, size_t half)
{
	if (!print_real(printer, object, 0, half))
		return;
	printer_add(printer, " + ");
	if (print_real(printer, object, half, half))
		printer_add(printer, "i");
}

static bool read_enumerator(Dwarf_Die *enumerator, unsigned bits, uint64_t *number)
{
	if (dwarf_tag(enumerator) != DW_TAG_enumerator || !dwarf_diename(enumerator) ||
	    !dw_number(enumerator, DW_AT_const_value, number))
		return false;
	*number = low_bits(*number, bits);
	return true;
}

/* By name, or as the names of its bits if every enumerator is one bit and they make up the number. */
static void print_enumeration(struct printer *printer, Dwarf_Die *type, uint64_t number, unsigned bits)
{
	uint64_t named_bits = 0, constant;
	const char *separator = "(";
	bool are_flags = true, has_sign = is_signed(die_type_encoding(type));
	Dwarf_Die enumerator;

	/* A bit field is narrower than the enumerators. */
	uint64_t whole_bits = die_type_size(type) * 8;
	if (whole_bits > bits && whole_bits <= 64) {
		number = low_bits(has_sign ? (uint64_t)sign_extend(number, bits) : number, (unsigned)whole_bits);
		bits = (unsigned)whole_bits;
	}
	dw_each_child (enumerator, type) {
		if (!printer_step(printer))
			return;
		if (!read_enumerator(&enumerator, bits, &constant))
			continue;
		if (constant == number) {
			printer_add(printer, "%s", dwarf_diename(&enumerator));
			return;
		}
		are_flags &= !(constant & (constant - 1));
		named_bits |= constant;
	}
	if (!are_flags || !number || number & ~named_bits) {
		print_integer(printer, number, bits, has_sign);
		return;
	}
	dw_each_child (enumerator, type) {
		if (read_enumerator(&enumerator, bits, &constant) && number & constant) {
			printer_add(printer, "%s%s", separator, dwarf_diename(&enumerator));
			separator = " | ";
			number &= ~constant;
		}
	}
	printer_add(printer, ")");
}

static void print_string_at(struct printer *printer, uint64_t address)
{
	uint8_t text[PRINTER_MAX_STRING + 1];
	size_t count = memory_read_some(printer->process, address, text, sizeof text), length = 0;

	if (!count) {
		printer_add(printer, " " PRINTER_UNREADABLE);
		return;
	}
	printer_add(printer, " \"");
	while (length < min_u64(count, PRINTER_MAX_STRING) && text[length])
		printer_character(printer, text[length++], '"');
	printer_add(printer, length < count && !text[length] ? "\"" : "\"...");
}

static void print_function_at(struct printer *printer, uint64_t pointer)
{
	struct process *process = printer->process;
	uint64_t address = pointer & process->code_mask;
	struct module *module = module_at(process, address);
	const struct code_symbol *symbol = module ? symbols_at(process, module, address) : NULL;

	if (symbol && symbol->start == address)
		printer_add(printer, " <%s>", demangle_function(process->arena, symbol->name));
}

static void print_pointer(struct printer *printer, Dwarf_Die *type, uint64_t address)
{
	Dwarf_Die target;

	printer_add(printer, "0x%" PRIx64, address);
	if (!address || dwarf_tag(type) != DW_TAG_pointer_type || !die_type_of(type, &target))
		return;
	if (scalar_is_character(&target))
		print_string_at(printer, address);
	else if (dwarf_tag(&target) == DW_TAG_subroutine_type)
		print_function_at(printer, address);
}

static void print_number(struct printer *printer, struct object *object, unsigned bits)
{
	unsigned encoding = die_type_encoding(&object->type);
	int tag = dwarf_tag(&object->type);
	uint64_t number;

	if (!printer_read(printer, object, 0, bits, &number))
		return;
	if (tag == DW_TAG_enumeration_type) {
		print_enumeration(printer, &object->type, number, bits);
	} else if (tag != DW_TAG_base_type) {
		print_pointer(printer, &object->type, number);
	} else if (encoding == DW_ATE_boolean && number <= 1) {
		printer_add(printer, number ? "true" : "false");
	} else {
		print_integer(printer, number, bits, is_signed(encoding));
		if (!scalar_is_character(&object->type) || bits != 8)
			return;
		printer_add(printer, " '");
		printer_character(printer, (uint8_t)number, '\'');
		printer_add(printer, "'");
	}
}

void scalar_print(struct printer *printer, struct object *object)
{
	unsigned encoding = die_type_encoding(&object->type);
	uint64_t size = die_type_size(&object->type),
		 bits = object->width ? object->width : min_u64(size, WIDE_BITS) * 8;
	bool is_integer = is_signed(encoding) || encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char ||
			  encoding == DW_ATE_boolean || encoding == DW_ATE_UTF ||
			  dwarf_tag(&object->type) != DW_TAG_base_type;

	if (encoding == DW_ATE_float && size && size <= REAL_MAX_SIZE)
		print_real(printer, object, 0, (size_t)size);
	else if (encoding == DW_ATE_complex_float && size && size / 2 <= REAL_MAX_SIZE)
		print_complex(printer, object, (size_t)size / 2);
	else if (is_integer && bits && bits <= 64)
		print_number(printer, object, (unsigned)bits);
	else if (is_integer && encoding && bits == WIDE_BITS)
		print_wide_integer(printer, object);
	else
		printer_add(printer, size || dwarf_tag(&object->type) != DW_TAG_base_type ? "<unknown format>" : "()");
}
