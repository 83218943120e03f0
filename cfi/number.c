#include "cfi/number.h"

#include <math.h>

union single {
	float real;
	uint32_t bits;
};

union twice {
	double real;
	uint64_t bits;
};

double real_from_bits(uint64_t bits, size_t size)
{
	return size == sizeof(float) ? (union single){.bits = (uint32_t)bits}.real : (union twice){.bits = bits}.real;
}

uint64_t real_to_bits(double real, size_t size)
{
	return size == sizeof(float) ? (union single){.real = (float)real}.bits : (union twice){.real = real}.bits;
}

/* The result of a comparison, given an order as qsort() takes it. */
static bool holds(uint8_t comparison, int order)
{
	switch (comparison) {
	case DW_OP_eq:
		return order == 0;
	case DW_OP_ge:
		return order >= 0;
	case DW_OP_gt:
		return order > 0;
	case DW_OP_le:
		return order <= 0;
	case DW_OP_lt:
		return order < 0;
	default:
		return order != 0;
	}
}

static uint64_t combine(uint8_t operation, uint64_t left, uint64_t right, unsigned bits, enum expression_sign sign)
{
	int64_t a = sign_extend(left, bits), b = sign_extend(right, bits);

	switch (operation) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_div:
		if (sign == EXPRESSION_UNSIGNED)
			return left / right;
		return b == -1 || b == 0 ? -left : (uint64_t)(a / b);
	case DW_OP_mod:
		if (sign != EXPRESSION_SIGNED)
			return left % right;
		return b == -1 || b == 0 ? 0 : (uint64_t)(a % b);
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return (uint64_t)(a >> min_u64(right, 63));
	default:
		return holds(operation, sign == EXPRESSION_UNSIGNED ? compare_u64(left, right) : (a > b) - (a < b));
	}
}

struct number number_from(uint64_t bits, struct number_type type)
{
	return (struct number){low_bits(bits, type.size * 8u), type};
}

static double as_real(struct number number)
{
	return real_from_bits(number.bits, number.type.size);
}

static int64_t as_signed(struct number number)
{
	return sign_extend(number.bits, number.type.size * 8u);
}

static struct number of_real(double real, struct number_type type)
{
	return (struct number){real_to_bits(real, type.size), type};
}

bool number_unary(uint8_t operation, struct number *number)
{
	struct number_type type = number->type;

	if (operation == DW_OP_not) {
		*number = number_from(~number->bits, type);
		return !type.is_real;
	}
	if (operation == DW_OP_abs && (as_signed(*number) >= 0 || (type.sign == EXPRESSION_UNSIGNED && !type.is_real)))
		return true;
	*number = type.is_real ? of_real(-as_real(*number), type) : number_from(-number->bits, type);
	return true;
}

/* A double has enough digits for a float's sum, product and quotient to round as they would have by themselves. */
static bool combine_reals(uint8_t operation, struct number *left, double b, struct number_type generic)
{
	double a = as_real(*left);

	switch (operation) {
	case DW_OP_plus:
		a += b;
		break;
	case DW_OP_minus:
		a -= b;
		break;
	case DW_OP_mul:
		a *= b;
		break;
	case DW_OP_div:
		a /= b;
		break;
	default:
		*left = number_from(isunordered(a, b) ? operation == DW_OP_ne : holds(operation, (a > b) - (a < b)),
				    generic);
		return expression_is_comparison(operation);
	}
	*left = of_real(a, left->type);
	return true;
}

bool number_binary(uint8_t operation, struct number *left, struct number right, struct number_type generic)
{
	struct number_type type = left->type;

	if (type.is_real != right.type.is_real || type.size != right.type.size)
		return false;
	if (type.is_real)
		return combine_reals(operation, left, as_real(right), generic);
	if (!right.bits && (operation == DW_OP_div || operation == DW_OP_mod))
		return false;
	uint64_t bits = combine(operation, left->bits, right.bits, type.size * 8u, type.sign);
	*left = number_from(bits, expression_is_comparison(operation) ? generic : type);
	return true;
}

static bool real_to_integer(struct number *number, struct number_type type)
{
	double real = as_real(*number);

	if (!(real >= -0x1p63 && real < 0x1p64))
		return false;
	*number = number_from(real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real, type);
	return true;
}

bool number_convert(struct number *number, struct number_type type)
{
	bool is_signed = number->type.sign == EXPRESSION_SIGNED;

	if (number->type.is_real && !type.is_real)
		return real_to_integer(number, type);
	if (number->type.is_real)
		*number = of_real(as_real(*number), type);
	else if (!type.is_real)
		*number = number_from(is_signed ? (uint64_t)as_signed(*number) : number->bits, type);
	else if (type.size == sizeof(float)) /* by way of a double it would round twice */
		*number = of_real(is_signed ? (float)as_signed(*number) : (float)number->bits, type);
	else
		*number = of_real(is_signed ? (double)as_signed(*number) : (double)number->bits, type);
	return true;
}
