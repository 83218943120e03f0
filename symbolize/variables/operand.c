#include "symbolize/variables/operand.h"

#include "symbolize/variables/real.h"
#include "symbolize/variables/type.h"
#include "symbolize/variables/value.h"

#include <math.h>

bool operand_type_of(Dwarf_Die *base_type, struct operand_type *type)
{
	int size = dwarf_bytesize(base_type);
	unsigned encoding = type_encoding(base_type);

	*type = (struct operand_type){(uint8_t)size, EXPRESSION_UNSIGNED, encoding == DW_ATE_float};
	switch (encoding) {
	case DW_ATE_float:
		return size == sizeof(float) || size == sizeof(double);
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->sign = EXPRESSION_SIGNED;
		break;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_UTF:
		break;
	default:
		return false;
	}
	return size > 0 && size <= (int)sizeof(uint64_t);
}

struct operand operand_from(uint64_t bits, struct operand_type type)
{
	return (struct operand){value_low_bits(bits, type.size * 8u), type};
}

static double as_real(struct operand operand)
{
	return real_from_bits(operand.bits, operand.type.size);
}

static int64_t as_signed(struct operand operand)
{
	return sign_extend(operand.bits, operand.type.size * 8u);
}

static struct operand of_real(double real, struct operand_type type)
{
	return (struct operand){real_to_bits(real, type.size), type};
}

bool operand_unary(uint8_t operation, struct operand *operand)
{
	struct operand_type type = operand->type;

	if (operation == DW_OP_not) {
		*operand = operand_from(~operand->bits, type);
		return !type.is_real;
	}
	if (operation == DW_OP_abs && (as_signed(*operand) >= 0 || (type.sign == EXPRESSION_UNSIGNED && !type.is_real)))
		return true;
	*operand = type.is_real ? of_real(-as_real(*operand), type) : operand_from(-operand->bits, type);
	return true;
}

/* A double has enough digits for a float's sum, product and quotient to round as they would have by themselves. */
static bool combine_reals(uint8_t operation, struct operand *left, double b, struct operand_type generic)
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
		*left = operand_from(isunordered(a, b) ? operation == DW_OP_ne
						       : expression_holds(operation, (a > b) - (a < b)),
				     generic);
		return expression_is_comparison(operation);
	}
	*left = of_real(a, left->type);
	return true;
}

bool operand_binary(uint8_t operation, struct operand *left, struct operand right, struct operand_type generic)
{
	struct operand_type type = left->type;
	uint64_t bits;

	if (type.is_real != right.type.is_real || type.size != right.type.size)
		return false;
	if (type.is_real)
		return combine_reals(operation, left, as_real(right), generic);
	if (!expression_combine(operation, left->bits, right.bits, type.size * 8u, type.sign, &bits))
		return false;
	*left = operand_from(bits, expression_is_comparison(operation) ? generic : type);
	return true;
}

static bool real_to_integer(struct operand *operand, struct operand_type type)
{
	double real = as_real(*operand);

	if (!(real >= -0x1p63 && real < 0x1p64))
		return false;
	*operand = operand_from(real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real, type);
	return true;
}

bool operand_convert(struct operand *operand, struct operand_type type)
{
	bool is_signed = operand->type.sign == EXPRESSION_SIGNED;

	if (operand->type.is_real && !type.is_real)
		return real_to_integer(operand, type);
	if (operand->type.is_real)
		*operand = of_real(as_real(*operand), type);
	else if (!type.is_real)
		*operand = operand_from(is_signed ? (uint64_t)as_signed(*operand) : operand->bits, type);
	else if (type.size == sizeof(float)) /* by way of a double it would round twice */
		*operand = of_real(is_signed ? (float)as_signed(*operand) : (float)operand->bits, type);
	else
		*operand = of_real(is_signed ? (double)as_signed(*operand) : (double)operand->bits, type);
	return true;
}
