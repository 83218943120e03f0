/* The bits of variables in either byte order, typed arithmetic, and the wide formats of floating point. */
#include "cfi/number.h"
#include "test/support/check.h"
#include "value/plain/real.h"
#include "value/storage.h"

#define BYTES(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

static const struct number_type int32 = {4, EXPRESSION_SIGNED, false}, uint32 = {4, EXPRESSION_UNSIGNED, false},
				int64 = {8, EXPRESSION_SIGNED, false}, single = {4, EXPRESSION_UNSIGNED, true};

static uint64_t bits_of(bool big_endian, const struct storage *storage, uint64_t offset, unsigned size)
{
	struct process process = {.encoding = {big_endian, 4}};
	uint64_t number;

	CHECK_EQUAL(storage_read(&process, storage, offset, size, false, &number), STORAGE_KNOWN);
	return number;
}

TEST(two_registers_make_a_long_in_the_order_of_the_target)
{
	struct storage storage = {
		2, {{PIECE_NUMBER, 32, 32, .number = 0x11223344}, {PIECE_NUMBER, 32, 32, .number = 0x55667788}}};

	CHECK_EQUAL(bits_of(false, &storage, 0, 64), 0x5566778811223344);
	CHECK_EQUAL(bits_of(true, &storage, 0, 64), 0x1122334455667788);
	CHECK_EQUAL(bits_of(false, &storage, 24, 16), 0x8811);
	CHECK_EQUAL(bits_of(true, &storage, 24, 16), 0x4455);
}

TEST(a_narrow_value_is_the_low_part_of_its_register)
{
	struct storage storage = {1, {{PIECE_NUMBER, 64, 16, .number = 0xffffffffffff1234}}};

	CHECK_EQUAL(bits_of(true, &storage, 0, 16), 0x1234);
	CHECK_EQUAL(bits_of(true, &storage, 0, 8), 0x12);
	CHECK_EQUAL(bits_of(false, &storage, 0, 8), 0x34);
}

TEST(a_bit_field_counts_from_the_end_that_comes_first)
{
	struct storage storage = {1, {{PIECE_BYTES, .size = 16, .bytes = BYTES("\xa5\x3c")}}};

	CHECK_EQUAL(bits_of(false, &storage, 4, 8), 0xca);
	CHECK_EQUAL(bits_of(true, &storage, 4, 8), 0x53);
}

TEST(a_number_with_a_lost_part_or_wider_than_its_register_is_lost)
{
	struct process process = {.encoding = {false, 4}};
	struct storage half = {2, {{PIECE_NUMBER, 32, 32, .number = 1}, {PIECE_LOST, .size = 32}}};
	struct storage wide = {1, {{PIECE_NUMBER, 32, 64, .number = 1}}};
	uint64_t number;

	CHECK_EQUAL(storage_read(&process, &half, 0, 64, false, &number), STORAGE_LOST);
	CHECK_EQUAL(storage_read(&process, &wide, 0, 64, false, &number), STORAGE_LOST);
}

static uint64_t combined(uint8_t operation, int64_t left, int64_t right, struct number_type type)
{
	struct number result = number_from((uint64_t)left, type);

	CHECK(number_binary(operation, &result, number_from((uint64_t)right, type), int64));
	return result.bits;
}

TEST(arithmetic_follows_the_size_and_sign_of_its_type)
{
	CHECK_EQUAL(combined(DW_OP_div, -8, 2, int32), 0xfffffffc);
	CHECK_EQUAL(combined(DW_OP_div, -8, 2, uint32), 0x7ffffffc);
	CHECK_EQUAL(combined(DW_OP_mod, -7, 4, int32), 0xfffffffd);
	CHECK_EQUAL(combined(DW_OP_lt, -1, 0, int32), 1);
	CHECK_EQUAL(combined(DW_OP_lt, -1, 0, uint32), 0);
	CHECK_EQUAL(combined(DW_OP_div, INT64_MIN, -1, int64), INT64_MIN);
}

TEST(a_conversion_keeps_the_number_or_fails)
{
	struct number number = number_from((uint64_t)-3, int32), huge = number_from(0x7f000000, single);

	CHECK(number_convert(&number, single));
	CHECK_EQUAL(number.bits, 0xc0400000);
	CHECK(number_convert(&number, int64));
	CHECK_EQUAL(number.bits, -3);
	CHECK(!number_convert(&huge, int64));
}

static void check_real(enum long_double_format format, bool big_endian, const char *name, struct bytes bytes,
		       const char *want)
{
	struct machine machine = {.encoding = {big_endian, 8}, .long_double = format};
	char text[REAL_TEXT_SIZE];

	CHECK(real_text(&machine, name, bytes, text));
	CHECK_TEXT(text, want);
}

TEST(each_wide_format_of_floating_point_is_read)
{
	check_real(LONG_DOUBLE_IEEE, true, "long double", BYTES("\xc0\x00\x40\0\0\0\0\0\0\0\0\0\0\0\0\0"), "-2.5");
	check_real(LONG_DOUBLE_X87, false, "_Float128", BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\x40\x00\x40"), "2.5");
	check_real(LONG_DOUBLE_X87, false, "long double", BYTES("\0\0\0\0\0\0\0\xa0\x00\x40\0\0"), "2.5");
	check_real(LONG_DOUBLE_X87, false, "long double", BYTES("\0\0\0\0\0\0\0\x80\xff\xff\0\0"), "-inf");
	check_real(LONG_DOUBLE_PAIR, true, "long double", BYTES("\x40\0\0\0\0\0\0\0\x3f\xe0\0\0\0\0\0\0"), "2.5");
	check_real(LONG_DOUBLE_IEEE, false, "_Float16", BYTES("\x00\x41"), "2.5");
}
