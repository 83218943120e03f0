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
	MORE_DIGITS = 1 << DIGIT_BITS,
	NO_LINE = -128, /* as a change, in 3.10 */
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

/* From 3.11 on. */
static uint32_t line_by_positions(struct reader reader, uint32_t line, uint64_t instruction)
{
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

/* In 3.10, each pair of bytes is the size of a range of code and the change of its line. */
static uint32_t line_by_ranges(struct reader reader, uint32_t line, uint64_t offset)
{
	for (uint64_t end = 0; reader_left(&reader) >= 2;) {
		end += reader_u8(&reader);
		int64_t change = sign_extend(reader_u8(&reader), 8);
		if (change != NO_LINE)
			line += (uint32_t)change;
		if (offset < end)
			return change == NO_LINE ? 0 : line;
	}
	return 0;
}

/* Before, each pair is the distance to the next change of line, and that change. */
static uint32_t line_by_starts(struct reader reader, uint32_t line, uint64_t offset)
{
	for (uint64_t start = 0; reader_left(&reader) >= 2 && (start += reader_u8(&reader)) <= offset;)
		line += (uint32_t)sign_extend(reader_u8(&reader), 8);
	return line;
}

uint32_t python_line(unsigned minor, struct bytes table, uint32_t first_line, uint64_t instruction)
{
	struct reader reader = reader_of(table, (struct encoding){0});

	if (minor > 10)
		return line_by_positions(reader, first_line, instruction);
	return (minor == 10 ? line_by_ranges : line_by_starts)(reader, first_line,
							       instruction * PYTHON_INSTRUCTION_SIZE);
}
