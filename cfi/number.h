/* The typed numbers on the stack of a DWARF 5 expression. A function returns false where it has no exact result. */
#pragma once

#include "base/reader.h"
#include "base/vec.h"

#include <dwarf.h>

enum expression_sign {
	EXPRESSION_GENERIC, /* DWARF's untyped number: signed, but for DW_OP_mod */
	EXPRESSION_SIGNED,
	EXPRESSION_UNSIGNED,
};

static inline bool expression_is_comparison(uint8_t operation)
{
	return operation >= DW_OP_eq && operation <= DW_OP_ne;
}

/* Whether number_binary() takes the operation. */
static inline bool expression_is_binary(uint8_t operation)
{
	return (operation >= DW_OP_and && operation <= DW_OP_mul) || operation == DW_OP_or || operation == DW_OP_plus ||
	       (operation >= DW_OP_shl && operation <= DW_OP_xor) || expression_is_comparison(operation);
}

struct number_type {
	uint8_t size; /* in bytes: 1 to 8 */
	uint8_t sign; /* an enum expression_sign */
	bool is_real; /* a float or a double */
};

struct number {
	uint64_t bits; /* none beyond the type's size */
	struct number_type type;
};

static inline struct number_type number_generic(struct encoding encoding)
{
	return (struct number_type){encoding.word, EXPRESSION_GENERIC, false};
}

/* Between a number and the bits of a float or a double, as `size` says. */
double real_from_bits(uint64_t bits, size_t size);
uint64_t real_to_bits(double real, size_t size);

struct number number_from(uint64_t bits, struct number_type type);

/* DW_OP_abs, DW_OP_neg or DW_OP_not. */
bool number_unary(uint8_t operation, struct number *number);

/* Leaves the result in `left`. That of a comparison has the `generic` type. */
bool number_binary(uint8_t operation, struct number *left, struct number right, struct number_type generic);

/* DW_OP_convert. */
bool number_convert(struct number *number, struct number_type type);
