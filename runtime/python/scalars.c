#include "runtime/python/scalars.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
	DECIMAL_BASE = 1000000000,
	REAL_SIZE = 40,
	LOWEST_PLAIN_EXPONENT = -4,
	HIGHEST_PLAIN_EXPONENT = 15,
};

bool python_integer_text(struct python *python, uint64_t integer, char text[PYTHON_SCALAR_SIZE])
{
	struct python_digits digits = python_digits(python, integer);
	uint32_t decimal[2 * PYTHON_MAX_DIGITS] = {0};
	size_t count = 1;
	uint64_t carry;

	if (digits.count > PYTHON_MAX_DIGITS)
		return sprintf(text, "<int of about %" PRIu64 " bits>", digits.count * PYTHON_DIGIT_BITS);
	for (uint64_t i = digits.count; i--;) {
		if (!memory_uint(python->process, digits.address + i * PYTHON_DIGIT_SIZE, PYTHON_DIGIT_SIZE, &carry) ||
		    carry >> PYTHON_DIGIT_BITS)
			return false;
		for (size_t j = 0; j < count || carry; j++, carry /= DECIMAL_BASE) {
			carry += (uint64_t)decimal[j] << PYTHON_DIGIT_BITS;
			decimal[j] = (uint32_t)(carry % DECIMAL_BASE);
			count = (size_t)max_u64(count, j + 1);
		}
	}
	text += sprintf(text, "%s%" PRIu32, digits.negative ? "-" : "", decimal[--count]);
	while (count)
		text += sprintf(text, "%09" PRIu32, decimal[--count]);
	return true;
}

static bool read_real(struct python *python, uint64_t object, enum python_field field, double *real)
{
	python->unreadable = 0;
	uint64_t bits = python_get(python, object, field);

	memcpy(real, &bits, sizeof *real);
	return !python->unreadable;
}

/* The fewest digits that give the number back. `whole` follows one without a fraction or an exponent. */
static void write_real(double real, const char *whole, char text[REAL_SIZE])
{
	int decimals = 0;

	if (!isfinite(real)) {
		snprintf(text, REAL_SIZE, "%s", isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
		return;
	}
	while (snprintf(text, REAL_SIZE, "%.*e", decimals, real) && strtod(text, NULL) != real &&
	       decimals < DBL_DECIMAL_DIG)
		decimals++;
	int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
	if (exponent >= LOWEST_PLAIN_EXPONENT && exponent <= HIGHEST_PLAIN_EXPONENT)
		snprintf(text, REAL_SIZE, "%.*f%s", decimals > exponent ? decimals - exponent : 0, real,
			 decimals > exponent ? "" : whole);
}

bool python_float_text(struct python *python, uint64_t real, char text[PYTHON_SCALAR_SIZE])
{
	double number;

	if (!read_real(python, real, PYTHON_FLOAT_VALUE, &number))
		return false;
	write_real(number, ".0", text);
	return true;
}

bool python_complex_text(struct python *python, uint64_t number, char text[PYTHON_SCALAR_SIZE])
{
	char first[REAL_SIZE], second[REAL_SIZE];
	double real, imaginary;

	if (!read_real(python, number, PYTHON_COMPLEX_REAL, &real) ||
	    !read_real(python, number, PYTHON_COMPLEX_IMAGINARY, &imaginary))
		return false;
	write_real(real, "", first);
	write_real(imaginary, "", second);
	if (strcmp(first, "0") == 0)
		return sprintf(text, "%sj", second);
	return sprintf(text, "(%s%s%sj)", first, *second == '-' ? "" : "+", second);
}

/* Controls, spaces other than the plain one, marks of direction, surrogates and private characters. Python also
 * escapes what its version of Unicode has not assigned. */
static bool is_printable(uint32_t point)
{
	static const struct {
		uint32_t first, last;
	} hidden[] = {{0, 0x1f},        {0x7f, 0xa0},     {0xad, 0xad},       {0x61c, 0x61c},
		      {0x1680, 0x1680}, {0x180e, 0x180e}, {0x2000, 0x200f},   {0x2028, 0x202f},
		      {0x205f, 0x206f}, {0x3000, 0x3000}, {0xd800, 0xf8ff},   {0xfeff, 0xfeff},
		      {0xfff0, 0xfffb}, {0xfffe, 0xffff}, {0xe0000, 0xe00ff}, {0xe01f0, UINT32_MAX}};

	for (size_t i = 0; i < COUNT_OF(hidden); i++)
		if (point >= hidden[i].first && point <= hidden[i].last)
			return false;
	return true;
}

static char *put_escaped(char *out, uint32_t point, char quote, bool is_bytes)
{
	if (point == '\\' || point == (uint32_t)quote)
		return out + sprintf(out, "\\%c", (char)point);
	if (point == '\t' || point == '\n' || point == '\r')
		return out + sprintf(out, "\\%c", point == '\t' ? 't' : point == '\n' ? 'n' : 'r');
	if (is_printable(point) && (!is_bytes || point < 0x80))
		return python_put_utf8(out, point);
	if (point <= UINT8_MAX)
		return out + sprintf(out, "\\x%02" PRIx32, point);
	return out +
	       (point <= UINT16_MAX ? sprintf(out, "\\u%04" PRIx32, point) : sprintf(out, "\\U%08" PRIx32, point));
}

bool python_string_text(struct python *python, uint64_t string, char text[PYTHON_SCALAR_SIZE])
{
	struct python_characters characters = python_characters(python, string);
	size_t count = (size_t)min_u64(characters.count, PYTHON_MAX_CHARACTERS);
	bool is_bytes = !python_is(python, string, KIND_STR), has_single = false, has_double = false;
	uint64_t points[PYTHON_MAX_CHARACTERS];

	if (!characters.size)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (!memory_uint(python->process, characters.address + i * characters.size, characters.size,
				 &points[i]))
			return false;
		has_single |= points[i] == '\'';
		has_double |= points[i] == '"';
	}
	char quote = has_single && !has_double ? '"' : '\'';
	text += sprintf(text, "%s%c", is_bytes ? "b" : "", quote);
	for (size_t i = 0; i < count; i++)
		text = put_escaped(text, (uint32_t)points[i], quote, is_bytes);
	return sprintf(text, "%c%s", quote, count < characters.count ? "..." : "");
}
