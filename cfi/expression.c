#include "cfi/expression.h"

#include "base/limits.h"

static void fail(struct expression *expression, const char *reason)
{
	if (!expression->failure)
		expression->failure = reason;
}

bool expression_need(struct expression *expression, bool condition)
{
	if (!condition)
		fail(expression, "a DWARF expression is malformed");
	return !expression->failure;
}

static struct number_type generic(const struct expression *expression)
{
	return number_generic(expression->process->encoding);
}

void expression_push_number(struct expression *expression, struct number number)
{
	if (expression_need(expression, expression->depth < EXPRESSION_STACK_SIZE))
		expression->stack[expression->depth++] = number;
}

static struct number peek(struct expression *expression, uint64_t below_top)
{
	return expression_need(expression, below_top < expression->depth)
		       ? expression->stack[expression->depth - 1 - below_top]
		       : number_from(0, generic(expression));
}

struct number expression_pop_number(struct expression *expression)
{
	struct number top = peek(expression, 0);

	expression->depth -= !expression->failure;
	return top;
}

void expression_push(struct expression *expression, uint64_t value)
{
	expression_push_number(expression, number_from(value, generic(expression)));
}

uint64_t expression_pop(struct expression *expression)
{
	return expression_pop_number(expression).bits;
}

uint64_t expression_register(struct expression *expression, uint64_t number)
{
	uint64_t contents = 0;

	if (!expression->registers ||
	    !machine_register(expression->process->machine, expression->registers, number, &contents))
		fail(expression, "the unwind rules need a register whose value is lost");
	return contents;
}

void expression_load(struct expression *expression, uint64_t size, struct number_type type)
{
	uint64_t address = expression_pop(expression), bits = 0;

	if (expression_need(expression, size > 0 && size <= sizeof bits) &&
	    !memory_uint(expression->process, address, (size_t)size, &bits))
		fail(expression, memory_explain(expression->process, "the memory", address));
	expression_push_number(expression, number_from(bits, type));
}

/* Moves the top entry below the next `count`. */
static void sink(struct expression *expression, unsigned count)
{
	struct number top = peek(expression, 0);

	if (!expression_need(expression, count < expression->depth))
		return;
	struct number *lowest = &expression->stack[expression->depth - 1 - count];
	memmove(lowest + 1, lowest, count * sizeof *lowest);
	*lowest = top;
}

static void calculate(struct expression *expression, struct operation operation)
{
	struct number result = expression_pop_number(expression), right = result;

	if (operation.code == DW_OP_plus_uconst) {
		expression_need(expression, !result.type.is_real);
		result = number_from(result.bits + operation.first, result.type);
	} else if (!expression_is_binary(operation.code)) {
		expression_need(expression, number_unary(operation.code, &result));
	} else {
		result = expression_pop_number(expression);
		if (!number_binary(operation.code, &result, right, generic(expression)))
			fail(expression, "a DWARF expression divides by zero");
	}
	expression_push_number(expression, result);
}

enum operation_result expression_step(struct expression *expression, struct operation operation)
{
	uint8_t code = operation.code;

	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31:
		expression_push(expression, (uint64_t)code - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		expression_push(expression, operation.first);
		break;
	case DW_OP_addr:
		expression_push(expression, operation.first + expression->bias);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		expression_push(expression,
				expression_register(expression, (uint64_t)code - DW_OP_breg0) + operation.first);
		break;
	case DW_OP_bregx:
		expression_push(expression, expression_register(expression, operation.first) + operation.second);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		expression_load(expression, code == DW_OP_deref ? generic(expression).size : operation.first,
				generic(expression));
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		expression_push_number(expression,
				       peek(expression, code == DW_OP_pick ? operation.first : code == DW_OP_over));
		break;
	case DW_OP_drop:
		expression_pop(expression);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(expression, code == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		return code == DW_OP_skip || expression_pop(expression) ? OPERATION_BRANCHES : OPERATION_DONE;
	case DW_OP_nop:
		break;
	default:
		if (code != DW_OP_abs && code != DW_OP_neg && code != DW_OP_not && code != DW_OP_plus_uconst &&
		    !expression_is_binary(code))
			return OPERATION_FOREIGN;
		calculate(expression, operation);
	}
	return OPERATION_DONE;
}

static struct operation decode(struct reader *reader)
{
	struct operation operation = {.code = reader_u8(reader)};
	/* Constants come in pairs of unsigned and signed, for 1, 2, 4 and 8 bytes. */
	unsigned pair = (unsigned)operation.code - DW_OP_const1u;

	switch (operation.code) {
	case DW_OP_addr:
		operation.first = reader_word(reader);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		operation.first = pair % 2 ? (uint64_t)reader_int(reader, (size_t)1 << pair / 2)
					   : reader_uint(reader, (size_t)1 << pair / 2);
		break;
	case DW_OP_constu:
	case DW_OP_plus_uconst:
		operation.first = reader_uleb(reader);
		break;
	case DW_OP_consts:
		operation.first = (uint64_t)reader_sleb(reader);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		operation.first =
			operation.code == DW_OP_bregx ? reader_uleb(reader) : (uint64_t)operation.code - DW_OP_breg0;
		operation.second = (uint64_t)reader_sleb(reader);
		operation.code = DW_OP_bregx;
		break;
	case DW_OP_pick:
	case DW_OP_deref_size:
		operation.first = reader_u8(reader);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		operation.first = (uint64_t)reader_int(reader, 2);
		break;
	default:
		break;
	}
	return operation;
}

void expression_run(struct expression *expression, struct bytes bytes)
{
	const struct machine *machine = expression->process->machine;
	struct reader reader = reader_of(bytes, expression->process->encoding);

	while (reader_left(&reader) && !expression->failure) {
		struct operation operation = decode(&reader);
		/* Where calls push their return address, its column is the pc. The CFI of PLT stubs reads that. */
		if (operation.code == DW_OP_bregx && !machine->has_link_register &&
		    operation.first == machine->return_column)
			operation = (struct operation){DW_OP_constu, expression->registers->pc + operation.second, 0};
		if (++expression->steps > LIMIT_EXPRESSION_STEPS)
			fail(expression, "a DWARF expression takes more steps than the limit");
		enum operation_result result = expression_step(expression, operation);
		if (result == OPERATION_BRANCHES)
			reader_seek(&reader, reader.offset + operation.first);
		else if (result == OPERATION_FOREIGN)
			fail(expression, "a DWARF expression has an operation that is not supported");
	}
	expression_need(expression, !reader.failed);
}
