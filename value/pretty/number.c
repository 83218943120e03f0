#include "value/pretty/number.h"

#include "cfi/number.h"
#include "value/plain/real.h"
#include "value/target.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	WIDE_SIZE = 16,
	MAX_DIGITS = 17,
};

/* With the fewest digits that give the same number back. */
static void write_shortest(struct sheet *sheet, uint64_t bits, size_t size)
{
	double real = real_from_bits(bits, size);
	char text[REAL_TEXT_SIZE];

	for (int digits = size == sizeof(float) ? 6 : 15; digits <= MAX_DIGITS; digits++) {
		snprintf(text, sizeof text, "%.*g", digits, real);
		if (real_to_bits(strtod(text, NULL), size) == bits)
			break;
	}
	sheet_add(sheet, "%s", text);
}

static bool write_real(struct sheet *sheet, const struct value *value, size_t offset, size_t size)
{
	uint8_t bytes[REAL_MAX_SIZE];
	char text[REAL_TEXT_SIZE];
	uint64_t bits;

	if (size == sizeof(float) || size == sizeof(double)) {
		if (!sheet_read(sheet, value, offset * 8, (unsigned)size * 8, &bits))
			return false;
		write_shortest(sheet, bits, size);
		return true;
	}
	for (size_t i = 0; i < size && size <= sizeof bytes; i++) {
		if (!sheet_read(sheet, value, (offset + i) * 8, 8, &bits))
			return false;
		bytes[i] = (uint8_t)bits;
	}
	bool known = size <= sizeof bytes && sheet->process->machine &&
		     real_text(sheet->process->machine, value->type->name ?: "", (struct bytes){bytes, size}, text);
	sheet_add(sheet, "%s", known ? text : "<unknown format>");
	return known;
}

static void write_integer(struct sheet *sheet, const struct type *type, uint64_t number)
{
	if (type->is_signed)
		sheet_add(sheet, "%" PRId64, (int64_t)number);
	else
		sheet_add(sheet, "%" PRIu64, number);
}

/* By name, or as the names of its bits if every enumerator is one bit and they make up the number. */
static void write_enumeration(struct sheet *sheet, struct type *type, uint64_t number)
{
	uint64_t mask = low_bits(UINT64_MAX, (unsigned)min_u64(type->size, sizeof mask) * 8), named = 0;
	const char *separator = "(";
	bool are_flags = true;

	vec_each (enumerator, &type_complete(type)->enumerators) {
		if (!((enumerator->number ^ number) & mask)) {
			sheet_add(sheet, "%s", enumerator->name);
			return;
		}
		are_flags &= !(enumerator->number & (enumerator->number - 1));
		named |= enumerator->number;
	}
	if (!are_flags || !number || number & ~named) {
		write_integer(sheet, type, number);
		return;
	}
	vec_each (enumerator, &type->enumerators) {
		if (number & enumerator->number) {
			sheet_add(sheet, "%s%s", separator, enumerator->name);
			separator = " | ";
			number &= ~enumerator->number;
		}
	}
	sheet_add(sheet, ")");
}

static void write_wide(struct sheet *sheet, const struct value *value)
{
	unsigned high_at = sheet->process->encoding.big_endian ? 0 : 64;
	char text[REAL_TEXT_SIZE];
	uint64_t high, low;

	if (sheet_read(sheet, value, high_at, 64, &high) && sheet_read(sheet, value, 64 - high_at, 64, &low))
		sheet_add(sheet, "%s", real_wide_integer(high, low, value->type->is_signed, text));
}

static void write_narrow(struct sheet *sheet, const struct value *value, unsigned width)
{
	struct type *type = value->type;
	uint64_t bits;

	if (!sheet_read(sheet, value, 0, width, &bits))
		return;
	uint64_t number = type->is_signed ? (uint64_t)sign_extend(bits, width) : bits;
	if (type->flavor == FLAVOR_ENUMERATION)
		write_enumeration(sheet, type, number);
	else if (type->flavor == FLAVOR_BOOLEAN && number <= 1)
		sheet_add(sheet, number ? "true" : "false");
	else
		write_integer(sheet, type, number);
	if (type->flavor != FLAVOR_CHARACTER || value->width)
		return;
	sheet_add(sheet, " '");
	sheet_character(sheet, bits, type->size > 1, '\'');
	sheet_add(sheet, "'");
}

void number_write(struct sheet *sheet, struct value value)
{
	size_t size = (size_t)min_u64(value.type->size, UINT16_MAX);
	unsigned width = value.width ?: (unsigned)size * 8;

	if (value.type->flavor == FLAVOR_COMPLEX) {
		if (write_real(sheet, &value, 0, size / 2)) {
			sheet_add(sheet, " + ");
			sheet_add(sheet, "%s", write_real(sheet, &value, size / 2, size / 2) ? "i" : "");
		}
	} else if (value.type->kind == TYPE_REAL) {
		write_real(sheet, &value, 0, size);
	} else if (width == WIDE_SIZE * 8) {
		write_wide(sheet, &value);
	} else if (width && width <= 64) {
		write_narrow(sheet, &value, width);
	} else {
		sheet->has_known = true;
		sheet_add(sheet, width ? "<unknown format>" : "()");
	}
}

/* A recursion passes the same pointers in every frame. */
static const char *symbol_at(struct variables *variables, uint64_t address)
{
	const char *name = map_get(&variables->symbols, address);

	if (!name && (name = target_symbol(variables->process, address)))
		map_put(variables->process->arena, &variables->symbols, address, (void *)name);
	return name;
}

void number_write_pointer(struct sheet *sheet, struct value value)
{
	uint64_t address;

	if (!sheet_read(sheet, &value, 0, sheet->process->encoding.word * 8u, &address))
		return;
	struct type *target = address ? type_complete(value.type)->target : NULL;
	const char *name = symbol_at(sheet->variables, address);
	sheet_add(sheet, "0x%" PRIx64, address);
	if (name)
		sheet_add(sheet, " <%s>", name);
	if (target && (target->flavor == FLAVOR_CHARACTER || target->flavor == FLAVOR_BYTE)) {
		sheet_add(sheet, " ");
		sheet_text(sheet, value_at(sheet->process, target, address), UINT64_MAX, true);
	}
}
