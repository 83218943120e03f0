#include "cfi/expression.h"

#include "base/limits.h"

static const char malformed[] = "a DWARF expression is malformed";

static void fail(struct expression *expression, const char *reason)
{
	if (!expression->failure)
		expression->failure = reason;
}

void expression_push(struct expression *expression, uint64_t value)
{
	if (expression->depth == EXPRESSION_STACK_SIZE)
		fail(expression, malformed);
	else
		expression->stack[expression->depth++] = value & word_mask(expression->core->encoding);
}

static uint64_t peek(struct expression *expression, unsigned below_top)
{
	if (below_top < expression->depth)
		return expression->stack[expression->depth - 1 - below_top];
	fail(expression, malformed);
	return 0;
}

uint64_t expression_pop(struct expression *expression)
{
	uint64_t value = peek(expression, 0);

	expression->depth -= expression->depth > 0;
	return value;
}

static int64_t as_signed(const struct expression *expression, uint64_t value)
{
	return sign_extend(value, expression->core->encoding.word * 8u);
}

static void push_register(struct expression *expression, uint64_t number, int64_t offset)
{
	const struct machine *machine = expression->core->machine;
	uint64_t value = expression->registers->pc;

	/* Where calls push their return address, its column is the pc. The CFI of PLT stubs reads that. */
	if ((machine->has_link_register || number != machine->return_column) &&
	    !registers_get(expression->registers, number, &value))
		fail(expression, "the unwind rules need a register whose value is lost");
	expression_push(expression, value + (uint64_t)offset);
}

static void dereference(struct expression *expression, size_t size)
{
	uint64_t address = expression_pop(expression), value = 0;

	if (size == 0 || size > 8)
		fail(expression, malformed);
	if (!expression->failure && !memory_uint(expression->core, address, size, &value))
		fail(expression, memory_explain(expression->core, "the memory", address));
	expression_push(expression, value);
}

bool expression_holds(uint8_t comparison, int order)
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
		return expression_holds(operation,
					sign == EXPRESSION_UNSIGNED ? compare_u64(left, right) : (a > b) - (a < b));
	}
}

bool expression_combine(uint8_t operation, uint64_t left, uint64_t right, unsigned bits, enum expression_sign sign,
			uint64_t *result)
{
	if (!right && (operation == DW_OP_div || operation == DW_OP_mod))
		return false;
	*result = combine(operation, left, right, bits, sign);
	return true;
}

/* Each of the three functions below returns false for an operation that is not of its group. */
static bool run_constant(struct expression *expression, uint8_t operation, struct reader *code)
{
	uint64_t value;

	switch (operation) {
	case DW_OP_lit0 ... DW_OP_lit31:
		value = (uint64_t)operation - DW_OP_lit0;
		break;
	case DW_OP_addr:
		value = reader_word(code) + expression->bias;
		break;
	case DW_OP_const1u ... DW_OP_const8s: {
		/* They come in pairs of unsigned and signed, for 1, 2, 4 and 8 bytes. */
		unsigned index = (unsigned)operation - DW_OP_const1u;
		size_t size = (size_t)1 << index / 2;
		value = index % 2 ? (uint64_t)reader_int(code, size) : reader_uint(code, size);
		break;
	}
	case DW_OP_constu:
		value = reader_uleb(code);
		break;
	case DW_OP_consts:
		value = (uint64_t)reader_sleb(code);
		break;
	case DW_OP_dup:
		value = peek(expression, 0);
		break;
	case DW_OP_over:
		value = peek(expression, 1);
		break;
	case DW_OP_pick:
		value = peek(expression, reader_u8(code));
		break;
	default:
		return false;
	}
	expression_push(expression, value);
	return true;
}

static bool run_arithmetic(struct expression *expression, uint8_t operation, struct reader *code)
{
	uint64_t value;

	switch (operation) {
	case DW_OP_abs:
		value = expression_pop(expression);
		value = as_signed(expression, value) < 0 ? -value : value;
		break;
	case DW_OP_neg:
		value = -expression_pop(expression);
		break;
	case DW_OP_not:
		value = ~expression_pop(expression);
		break;
	case DW_OP_plus_uconst:
		value = expression_pop(expression) + reader_uleb(code);
		break;
	default:
		if (!expression_is_binary(operation))
			return false;
		value = expression_pop(expression);
		if (!expression_combine(operation, expression_pop(expression), value, code->encoding.word * 8u,
					EXPRESSION_GENERIC, &value))
			fail(expression, "a DWARF expression divides by zero");
	}
	expression_push(expression, value);
	return true;
}

/* Moves the top entry below the next `count`. */
static void sink(struct expression *expression, unsigned count)
{
	uint64_t top = peek(expression, 0);

	peek(expression, count);
	if (expression->failure)
		return;
	uint64_t *lowest = &expression->stack[expression->depth - 1 - count];
	memmove(lowest + 1, lowest, count * sizeof *lowest);
	*lowest = top;
}

static bool run_other(struct expression *expression, uint8_t operation, struct reader *code)
{
	uint64_t operand;

	switch (operation) {
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		operand = operation == DW_OP_bregx ? reader_uleb(code) : (uint64_t)operation - DW_OP_breg0;
		push_register(expression, operand, reader_sleb(code));
		return true;
	case DW_OP_deref:
	case DW_OP_deref_size:
		dereference(expression, operation == DW_OP_deref ? code->encoding.word : reader_u8(code));
		return true;
	case DW_OP_drop:
		expression_pop(expression);
		return true;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(expression, operation == DW_OP_swap ? 1 : 2);
		return true;
	case DW_OP_skip:
	case DW_OP_bra:
		operand = (uint64_t)reader_int(code, 2);
		if (operation == DW_OP_skip || expression_pop(expression))
			reader_seek(code, code->offset + operand);
		return true;
	default:
		return operation == DW_OP_nop;
	}
}

void expression_run(struct expression *expression, struct bytes bytes)
{
	struct reader code = reader_of(bytes, expression->core->encoding);

	while (reader_left(&code) && !expression->failure) {
		uint8_t operation = reader_u8(&code);
		if (++expression->steps > LIMIT_EXPRESSION_STEPS)
			fail(expression, "a DWARF expression takes more steps than the limit");
		else if (!run_constant(expression, operation, &code) && !run_arithmetic(expression, operation, &code) &&
			 !run_other(expression, operation, &code))
			fail(expression, "a DWARF expression has an operation that is not supported");
	}
	if (code.failed)
		fail(expression, malformed);
}
