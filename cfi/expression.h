/* The stack machine of DWARF expressions. */
#pragma once

#include "core/core.h"

enum {
	EXPRESSION_STACK_SIZE = 64
};

/* Fill in the first group, push any arguments, run, and pop the result. A failure sticks. */
struct expression {
	struct core *core;
	const struct registers *registers;
	uint64_t bias; /* added to DW_OP_addr */
	/* Optional: carries out an operation that CFI has no use for, with `code` at its operands. False if unknown. */
	bool (*extension)(struct expression *expression, uint8_t operation, struct reader *code);
	void *context; /* the extension's */

	const char *failure;
	unsigned steps, depth;
	uint64_t stack[EXPRESSION_STACK_SIZE];
};

void expression_run(struct expression *expression, struct bytes bytes);
void expression_push(struct expression *expression, uint64_t value);
uint64_t expression_pop(struct expression *expression);

/* Keeps the first reason. */
void expression_fail(struct expression *expression, const char *reason);
