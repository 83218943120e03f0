/* The stack machine of the DWARF expressions in CFI. */
#pragma once

#include "core/core.h"

#include <dwarf.h>

enum {
	EXPRESSION_STACK_SIZE = 64
};

/* Fill in the first group, push any arguments, run, and pop the result. A failure sticks. */
struct expression {
	struct core *core;
	const struct registers *registers;
	uint64_t bias; /* added to DW_OP_addr */

	const char *failure;
	unsigned steps, depth;
	uint64_t stack[EXPRESSION_STACK_SIZE];
};

void expression_run(struct expression *expression, struct bytes bytes);
void expression_push(struct expression *expression, uint64_t value);
uint64_t expression_pop(struct expression *expression);

enum expression_sign {
	EXPRESSION_GENERIC, /* DWARF's untyped number: signed, but for DW_OP_mod */
	EXPRESSION_SIGNED,
	EXPRESSION_UNSIGNED,
};

/* Applies an operation with two operands to integers of `bits` bits, 1 to 64. The result may have more.
 * False for a division by zero. */
bool expression_combine(uint8_t operation, uint64_t left, uint64_t right, unsigned bits, enum expression_sign sign,
			uint64_t *result);

static inline bool expression_is_comparison(uint8_t operation)
{
	return operation >= DW_OP_eq && operation <= DW_OP_ne;
}

/* Whether expression_combine() takes the operation. */
static inline bool expression_is_binary(uint8_t operation)
{
	return (operation >= DW_OP_and && operation <= DW_OP_mul) || operation == DW_OP_or || operation == DW_OP_plus ||
	       (operation >= DW_OP_shl && operation <= DW_OP_xor) || expression_is_comparison(operation);
}

/* The result of a comparison, given an order as qsort() takes it. */
bool expression_holds(uint8_t comparison, int order);
