#include "value/pretty/sheet.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	MAX_STEPS = 100000,
	LAST_CODE_POINT = 0x10ffff,
	FIRST_SURROGATE = 0xd800,
	SURROGATES = 0x800,
};

void sheet_add(struct sheet *sheet, const char *format, ...)
{
	size_t room = sizeof sheet->text - sheet->length;
	va_list arguments;

	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(sheet->text + sheet->length, room, format, arguments);
	va_end(arguments);
	/* Half a number would be a wrong number. */
	sheet->length += length < room ? length : 0;
	sheet->text[sheet->length] = '\0';
}

bool sheet_has_room(struct sheet *sheet)
{
	return sheet->length < sheet->limits.text && ++sheet->steps < MAX_STEPS;
}

void sheet_fail(struct sheet *sheet, const char *failure)
{
	sheet->failure = sheet->failure ?: failure;
	sheet_add(sheet, strstr(failure, VALUE_OPTIMIZED_OUT) ? "<optimized out>" : "<unreadable>");
}

bool sheet_read(struct sheet *sheet, const struct value *value, uint64_t offset, unsigned size, uint64_t *bits)
{
	enum storage_state state = value_bits(value, offset, size, bits);

	sheet->has_known |= state == STORAGE_KNOWN || state == STORAGE_SYNTHETIC;
	if (state == STORAGE_SYNTHETIC)
		sheet_add(sheet, "<synthetic pointer>");
	else if (state == STORAGE_LOST)
		sheet_fail(sheet, VALUE_OPTIMIZED_OUT);
	else if (state == STORAGE_UNREADABLE && (value->storage || sheet->failure))
		sheet_fail(sheet, "the core lacks its memory");
	else if (state == STORAGE_UNREADABLE)
		sheet_fail(sheet, memory_explain(sheet->process, "the memory", value->address + offset / 8));
	return state == STORAGE_KNOWN;
}

static void add_code_point(struct sheet *sheet, uint32_t point)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned more = 1u + (point >= 0x800) + (point >= 0x10000);

	sheet_add(sheet, "%c", leads[more] | point >> 6 * more);
	while (more--)
		sheet_add(sheet, "%c", 0x80 | (point >> 6 * more & 0x3f));
}

void sheet_character(struct sheet *sheet, uint64_t character, bool is_wide, char quote)
{
	static const char letters[] = "abtnvfr";

	if (character == (uint8_t)quote || character == '\\')
		sheet_add(sheet, "\\%c", (int)character);
	else if (character >= '\a' && character <= '\r')
		sheet_add(sheet, "\\%c", letters[character - '\a']);
	else if (character >= ' ' && character < 0x7f)
		sheet_add(sheet, "%c", (int)character);
	else if (!is_wide || character < 0xa0)
		sheet_add(sheet, "\\%03o", (unsigned)character);
	else if (character > LAST_CODE_POINT || character - FIRST_SURROGATE < SURROGATES)
		sheet_add(sheet, "\\x%" PRIx64, character);
	else
		add_code_point(sheet, (uint32_t)character);
}

/* How many units from `index` on make one character in UTF-8 or UTF-16, which is left in `character`; or 0. */
static unsigned join_units(const struct value *first, uint64_t index, uint64_t count, uint64_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
	uint64_t point = *character, unit;
	unsigned bits = (unsigned)first->type->size * 8;

	if (bits == 16 && point >> 10 == FIRST_SURROGATE >> 10 && index + 1 < count &&
	    value_bits(first, (index + 1) * bits, bits, &unit) == STORAGE_KNOWN &&
	    unit >> 10 == (FIRST_SURROGATE >> 10) + 1) {
		*character = 0x10000 + ((point & 0x3ff) << 10 | (unit & 0x3ff));
		return 2;
	}
	if (bits != 8 || point < 0xc2 || point > 0xf4)
		return bits != 8;
	unsigned length = 2u + (point >= 0xe0) + (point >= 0xf0);
	point &= 0xffu >> (length + 1);
	for (unsigned i = 1; i < length; i++) {
		if (index + i >= count || value_bits(first, (index + i) * 8, 8, &unit) != STORAGE_KNOWN ||
		    unit >> 6 != 2)
			return 0;
		point = point << 6 | (unit & 0x3f);
	}
	if (point < smallest[length] || point > LAST_CODE_POINT || point - FIRST_SURROGATE < SURROGATES)
		return 0;
	*character = point;
	return length;
}

void sheet_text(struct sheet *sheet, struct value first, uint64_t count, bool to_nul)
{
	uint64_t character, index = 0;

	if (first.failure || !first.type->size || first.type->size > sizeof(uint32_t)) {
		sheet_fail(sheet, first.failure ?: "its characters are of no known size");
		return;
	}
	unsigned bits = (unsigned)first.type->size * 8;
	if (count && !sheet_read(sheet, &first, 0, bits, &character))
		return;
	sheet->has_known = true;
	sheet_add(sheet, "\"");
	while (index < count && value_bits(&first, index * bits, bits, &character) == STORAGE_KNOWN) {
		if (to_nul && !character)
			count = index;
		if (index >= min_u64(count, sheet->limits.characters) || sheet->length > 2 * sheet->limits.text)
			break;
		unsigned units = join_units(&first, index, count, &character);
		sheet_character(sheet, character, units, '"');
		index += units ?: 1;
	}
	sheet_add(sheet, index < count ? "\"..." : "\"");
}
