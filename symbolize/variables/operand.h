/* The typed numbers on the stack of a DWARF 5 expression. A function returns false where it has no exact result. */
#pragma once

#include "cfi/expression.h"

#include <elfutils/libdw.h>

struct operand_type {
	uint8_t size; /* in bytes: 1 to 8 */
	uint8_t sign; /* an enum expression_sign */
	bool is_real; /* a float or a double */
};

struct operand {
	uint64_t bits; /* none beyond the type's size */
	struct operand_type type;
};

static inline struct operand_type operand_generic(struct encoding encoding)
{
	return (struct operand_type){encoding.word, EXPRESSION_GENERIC, false};
}

bool operand_type_of(Dwarf_Die *base_type, struct operand_type *type);

struct operand operand_from(uint64_t bits, struct operand_type type);

/* DW_OP_abs, DW_OP_neg or DW_OP_not. */
bool operand_unary(uint8_t operation, struct operand *operand);

/* Leaves the result in `left`. That of a comparison has the `generic` type. */
bool operand_binary(uint8_t operation, struct operand *left, struct operand right, struct operand_type generic);

/* DW_OP_convert. */
bool operand_convert(struct operand *operand, struct operand_type type);
