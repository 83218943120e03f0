/* The stack machine of DWARF expressions, in CFI and in the locations of variables. */
#pragma once

#include "cfi/number.h"
#include "process/process.h"

enum {
	EXPRESSION_STACK_SIZE = 64
};

/* Fill in the first group, push any arguments, run, and pop the result. A failure sticks. */
struct expression {
	struct process *process;
	const struct registers *registers; /* or NULL */
	uint64_t bias;                     /* added to DW_OP_addr */

	const char *failure;
	unsigned steps, depth;
	struct number stack[EXPRESSION_STACK_SIZE];
};

/* An operation with its operands. */
struct operation {
	uint8_t code;
	uint64_t first, second;
};

enum operation_result {
	OPERATION_DONE,
	OPERATION_BRANCHES, /* by `first` bytes, from its own end */
	OPERATION_FOREIGN,  /* it needs more than registers and memory, so it is left to the caller */
};

enum operation_result expression_step(struct expression *expression, struct operation operation);

/* Decodes and runs an expression of CFI. */
void expression_run(struct expression *expression, struct bytes bytes);

/* Fails unless the condition holds. False after any failure. */
bool expression_need(struct expression *expression, bool condition);

void expression_push_number(struct expression *expression, struct number number);
struct number expression_pop_number(struct expression *expression);

/* The same for numbers without a type. */
void expression_push(struct expression *expression, uint64_t value);
uint64_t expression_pop(struct expression *expression);

uint64_t expression_register(struct expression *expression, uint64_t number);

/* Replaces the address on the stack by the number of `size` bytes there. */
void expression_load(struct expression *expression, uint64_t size, struct number_type type);
