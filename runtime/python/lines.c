#include "runtime/python/lines.h"

/* An entry's first byte, and no other, has the top bit set. Below that are its form and its length less one. */
enum {
	ENTRY_BIT = 0x80,
	FORM_SHIFT = 3,
	FORM_MASK = 15,
	LENGTH_MASK = 7,
};

/* The forms below these stay on their line. */
enum {
	FORM_SAME_LINE = 10, /* this and the next two move on by 0, 1 and 2 lines */
	FORM_NO_COLUMNS = 13,
	FORM_LONG,
	FORM_NO_LOCATION,
};

enum {
	DIGIT_BITS = 6,
	MORE_DIGITS = 1 << DIGIT_BITS
};

/* The lowest bit is the sign. */
static uint32_t read_change(struct reader *reader)
{
	uint32_t value = 0, digit = MORE_DIGITS;

	for (unsigned shift = 0; shift < 32 && digit & MORE_DIGITS; shift += DIGIT_BITS) {
		digit = reader_u8(reader);
		value |= digit % MORE_DIGITS << shift;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

uint32_t python_line(struct bytes table, uint32_t first_line, uint64_t instruction)
{
	struct reader reader = reader_of(table, (struct encoding){0});
	uint32_t line = first_line;

	for (uint64_t end = 0; reader_left(&reader);) {
		unsigned head = reader_u8(&reader), form = head >> FORM_SHIFT & FORM_MASK;
		if (!(head & ENTRY_BIT))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_change(&reader);
		else if (form >= FORM_SAME_LINE && form < FORM_NO_COLUMNS)
			line += form - FORM_SAME_LINE;
		end += (head & LENGTH_MASK) + 1;
		if (instruction < end)
			return form == FORM_NO_LOCATION || reader.failed ? 0 : line;
	}
	return 0;
}
