#include "value/plain/real.h"

#include "cfi/number.h"

#include <math.h>
#include <stdio.h>

/* Enough to tell any two numbers apart. Wider formats get the digits that a long double has on common hosts. */
enum {
	SINGLE_DIGITS = 9,
	DOUBLE_DIGITS = 17,
	WIDE_DIGITS = 18,
};

/* An IEEE 754 number. `head` has its sign and exponent, and `fraction` is from 0 to below 1. */
static long double compose(uint64_t head, unsigned exponent_bits, long double fraction)
{
	int all_ones = (1 << exponent_bits) - 1, bias = all_ones / 2, exponent = (int)head & all_ones;
	long double magnitude = exponent ? ldexpl(1 + fraction, exponent - bias) : ldexpl(fraction, 1 - bias);

	if (exponent == all_ones)
		magnitude = fraction > 0 ? NAN : INFINITY;
	return head >> exponent_bits & 1 ? -magnitude : magnitude;
}

static long double of_half(uint64_t bits)
{
	return compose(bits >> 10, 5, ldexpl(bits & 0x3ff, -10));
}

static long double of_quad(uint64_t high, uint64_t low)
{
	return compose(high >> 48, 15, ldexpl(high << 16, -64) + ldexpl(low, -112));
}

static long double of_x87(struct reader reader)
{
	uint64_t significand = reader_u64(&reader);

	return compose(reader_u16(&reader), 15, ldexpl(significand << 1, -64));
}

static bool of_wide(const struct machine *machine, const char *type_name, struct reader reader, long double *real)
{
	enum long_double_format format = strstr(type_name, "loat128") ? LONG_DOUBLE_IEEE : machine->long_double;

	if (format == LONG_DOUBLE_X87) {
		*real = of_x87(reader);
		return reader.bytes.size >= 10;
	}
	uint64_t first = reader_u64(&reader), second = reader_u64(&reader);
	if (format == LONG_DOUBLE_PAIR)
		*real = (long double)real_from_bits(first, sizeof first) + real_from_bits(second, sizeof second);
	else
		*real = reader.encoding.big_endian ? of_quad(first, second) : of_quad(second, first);
	return !reader.failed;
}

bool real_text(const struct machine *machine, const char *type_name, struct bytes bytes, char text[REAL_TEXT_SIZE])
{
	struct reader reader = reader_of(bytes, machine->encoding);
	long double real;
	int digits = SINGLE_DIGITS;

	if (bytes.size == 2) {
		uint64_t bits = reader_u16(&reader);
		real = strstr(type_name, "bf16") ? real_from_bits(bits << 16, sizeof(float)) : of_half(bits);
	} else if (bytes.size == sizeof(float) || bytes.size == sizeof(double)) {
		real = real_from_bits(reader_uint(&reader, bytes.size), bytes.size);
		digits = bytes.size == sizeof(float) ? SINGLE_DIGITS : DOUBLE_DIGITS;
	} else if (of_wide(machine, type_name, reader, &real)) {
		digits = WIDE_DIGITS;
	} else {
		return false;
	}
	snprintf(text, REAL_TEXT_SIZE, "%.*Lg", digits, real);
	return true;
}

/* A 32-bit host has no such type, so this divides by hand. */
const char *real_wide_integer(uint64_t high, uint64_t low, bool is_signed, char text[REAL_TEXT_SIZE])
{
	bool is_negative = is_signed && high >> 63;
	char *first = text + REAL_TEXT_SIZE;

	*--first = '\0';
	if (is_negative) {
		low = -low;
		high = ~high + !low;
	}
	do {
		uint64_t middle = high % 10 << 32 | low >> 32, rest = middle % 10 << 32 | (uint32_t)low;
		high /= 10;
		low = middle / 10 << 32 | rest / 10;
		*--first = (char)('0' + rest % 10);
	} while (high || low);
	if (is_negative)
		*--first = '-';
	return first;
}
