#include "value/expression/query.h"

#include "value/dwarf/dw.h"
#include "value/expression/access.h"
#include "value/expression/arithmetic.h"
#include "value/expression/names.h"
#include "value/expression/tokens.h"
#include "value/expression/type_names.h"

enum {
	MAX_NESTING = 200,
	MAX_LENGTH = 4096,
};

static struct value read_conditional(struct evaluation *evaluation);
static struct value read_unary(struct evaluation *evaluation);

static bool read_constant(struct evaluation *evaluation, const char *name, struct value *value)
{
	if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
		*value = arithmetic_truth(evaluation, *name == 't');
	else if (strcmp(name, "NULL") == 0 || strcmp(name, "nullptr") == 0 || strcmp(name, "nil") == 0)
		*value = value_computed(evaluation->process, evaluation_pointer(evaluation, NULL), 0);
	else
		return false;
	return true;
}

/* A package's variable has the package in its name, as in main.stock. */
static bool read_dotted(struct evaluation *evaluation, const char *first, struct value *value)
{
	const char *start = evaluation->next;
	const char *second = tokens_take(evaluation, ".") ? tokens_identifier(evaluation) : NULL;

	if (second && names_value(evaluation, arena_printf(evaluation->arena, "::%s.%s", first, second), false, value))
		return true;
	evaluation->next = start;
	return false;
}

static struct value read_name(struct evaluation *evaluation)
{
	const char *at = tokens_here(evaluation), *name = tokens_name(evaluation, false);
	struct value value;

	if (!name)
		return evaluation_fail(evaluation, evaluation->next,
				       *evaluation->next ? "a value is missing here" : "the expression ends too early");
	if (read_constant(evaluation, name, &value))
		return value;
	bool is_known = names_value(evaluation, name, false, &value);
	if (!is_known || (value.type && value.type->kind == TYPE_OTHER && value.type->flavor == FLAVOR_FUNCTION))
		is_known |= read_dotted(evaluation, name, &value);
	if (!is_known && !names_value(evaluation, name, true, &value))
		return names_fail(evaluation, at, name);
	if (value.failure && value.type && evaluation->skipping)
		return value_at(evaluation->process, value.type, 0);
	return evaluation_check(evaluation, at, value);
}

static struct value read_primary(struct evaluation *evaluation)
{
	struct value value;

	if (tokens_take(evaluation, "(")) {
		value = read_conditional(evaluation);
		tokens_expect(evaluation, ")");
		return value;
	}
	return tokens_literal(evaluation, &value) ? value : read_name(evaluation);
}

/* The members of a tuple go by their numbers. */
static const char *read_member_name(struct evaluation *evaluation)
{
	const char *at = tokens_here(evaluation);
	size_t digits = strspn(at, "0123456789");

	evaluation->next += digits;
	return digits ? arena_printf(evaluation->arena, "__%.*s", (int)digits, at) : tokens_identifier(evaluation);
}

static struct value read_postfix(struct evaluation *evaluation)
{
	struct value value = read_primary(evaluation);

	for (;;) {
		const char *at = tokens_here(evaluation);
		if (tokens_take(evaluation, ".") || tokens_take(evaluation, "->")) {
			at = tokens_here(evaluation);
			const char *name = read_member_name(evaluation);
			if (!name || *tokens_here(evaluation) == '(')
				return evaluation_fail(evaluation, at,
						       name ? "functions are never called"
							    : "a member's name is missing");
			value = access_member(evaluation, at, value, name);
		} else if (tokens_take(evaluation, "[")) {
			struct value index = read_conditional(evaluation);
			tokens_expect(evaluation, "]");
			value = access_index(evaluation, at, value, index);
		} else {
			return *at == '(' ? evaluation_fail(evaluation, at, "functions are never called") : value;
		}
	}
}

static bool read_type_in_parentheses(struct evaluation *evaluation, struct type **type)
{
	const char *start = evaluation->next;

	if (tokens_take(evaluation, "(") && type_names_read(evaluation, type)) {
		tokens_expect(evaluation, ")");
		return true;
	}
	evaluation->next = start;
	return false;
}

static struct value read_size(struct evaluation *evaluation, const char *at)
{
	struct type *type;

	if (!read_type_in_parentheses(evaluation, &type)) {
		evaluation->skipping++;
		struct value value = read_unary(evaluation);
		evaluation->skipping--;
		type = value.failure ? NULL : value.type;
	}
	if (type && type->flavor == FLAVOR_REFERENCE)
		type = type_complete(type)->target;
	if (!type || (!type->size && (type->kind != TYPE_STRUCTURE || type->flavor == FLAVOR_DECLARED)))
		return evaluation_fail(evaluation, at, "its size is not known");
	return value_computed(evaluation->process, evaluation_integer(evaluation, 0, false), type->size);
}

static struct value read_prefixed(struct evaluation *evaluation)
{
	const char *at = tokens_here(evaluation);
	struct type *type;

	if (tokens_take(evaluation, "*"))
		return access_target(evaluation, at, read_unary(evaluation));
	if (tokens_take(evaluation, "&"))
		return access_address(evaluation, at, read_unary(evaluation));
	if (tokens_take(evaluation, "-") || tokens_take(evaluation, "+") || tokens_take(evaluation, "~") ||
	    tokens_take(evaluation, "!"))
		return arithmetic_unary(evaluation, at, *at, read_unary(evaluation));
	if (tokens_take(evaluation, "sizeof"))
		return read_size(evaluation, at);
	if (read_type_in_parentheses(evaluation, &type))
		return arithmetic_cast(evaluation, at, type, read_unary(evaluation));
	return read_postfix(evaluation);
}

static struct value nested(struct evaluation *evaluation, struct value (*read)(struct evaluation *))
{
	if (evaluation->error || evaluation->nesting == MAX_NESTING)
		return evaluation_fail(evaluation, evaluation->next, "the expression is nested too deeply");
	evaluation->nesting++;
	struct value value = read(evaluation);
	evaluation->nesting--;
	return value;
}

static struct value read_unary(struct evaluation *evaluation)
{
	return nested(evaluation, read_prefixed);
}

static struct value read_binary(struct evaluation *evaluation, unsigned lowest);

/* The right side of && or ||. */
static struct value read_logical(struct evaluation *evaluation, const char *at, struct value left, unsigned precedence)
{
	bool truth = arithmetic_is_true(evaluation, at, left), is_decided = truth == (*at == '|');

	evaluation->skipping += is_decided;
	struct value right = read_binary(evaluation, precedence + 1);
	evaluation->skipping -= is_decided;
	return arithmetic_truth(evaluation, is_decided ? truth : arithmetic_is_true(evaluation, at, right));
}

static struct value read_binary(struct evaluation *evaluation, unsigned lowest)
{
	static const struct {
		const char *sign;
		unsigned precedence;
	} operators[] = {
		{"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
		{"<", 7},  {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"@", 9},
		{"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11},
	};
	struct value left = read_unary(evaluation);

	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		const char *at = tokens_here(evaluation), *sign = operators[i].sign;
		unsigned precedence = operators[i].precedence;
		if (precedence < lowest || !tokens_take(evaluation, sign))
			continue;
		if (precedence <= 2)
			left = read_logical(evaluation, at, left, precedence);
		else if (*sign == '@')
			left = access_row(evaluation, at, left, read_binary(evaluation, precedence + 1));
		else
			left = arithmetic_binary(evaluation, at, sign, left, read_binary(evaluation, precedence + 1));
		i = SIZE_MAX;
	}
	return left;
}

static struct value read_conditional(struct evaluation *evaluation)
{
	struct value condition = read_binary(evaluation, 1);
	const char *at = tokens_here(evaluation);

	if (!tokens_take(evaluation, "?"))
		return condition;
	bool truth = arithmetic_is_true(evaluation, at, condition);
	evaluation->skipping += !truth;
	struct value first = nested(evaluation, read_conditional);
	evaluation->skipping -= !truth;
	tokens_expect(evaluation, ":");
	evaluation->skipping += truth;
	struct value second = nested(evaluation, read_conditional);
	evaluation->skipping -= truth;
	return truth ? first : second;
}

struct variables *query_open(struct process *process)
{
	struct variables *variables = arena_new(process->arena, struct variables);

	variables->process = process;
	return variables;
}

/* Link-time optimization puts the code of many sources into one unit, and their static variables too. */
static Dwarf_Die unit_of_source(struct evaluation *evaluation)
{
	Dwarf_Die origin = dw_origin(evaluation->level->function), unit;

	return dwarf_diecu(&origin, &unit, NULL, NULL) && dwarf_tag(&unit) == DW_TAG_compile_unit
		       ? unit
		       : evaluation->frame.scopes->unit;
}

static void enter_frame(struct evaluation *evaluation, const struct query_place *place)
{
	struct location_frame *frame = &evaluation->frame;

	*frame = (struct location_frame){
		.variables = evaluation->variables, .stack = place->stack, .steps = &evaluation->steps};
	if (!place->has_frame)
		return;
	if (location_frame_at(frame, place->index) && place->inline_depth < frame->scopes->levels.count)
		evaluation->level = &frame->scopes->levels.at[place->inline_depth];
	if (evaluation->level)
		evaluation->unit = unit_of_source(evaluation);
	evaluation->module =
		evaluation->level ? frame->scopes->module
				  : module_at(evaluation->process, frame->activation.pc - !frame->activation.exact_pc);
}

struct query_answer query_answer(struct variables *variables, const struct query_place *place, const char *expression)
{
	struct evaluation evaluation = {.arena = variables->process->arena,
					.process = variables->process,
					.variables = variables,
					.wants_frame_registers = place->wants_frame_registers,
					.text = expression,
					.next = expression};

	enter_frame(&evaluation, place);
	if (strlen(expression) > MAX_LENGTH)
		evaluation_fail(&evaluation, expression, "the expression is longer than the limit of %d bytes",
				MAX_LENGTH);
	struct value value = read_conditional(&evaluation);
	const char *rest = tokens_here(&evaluation);
	if (*rest)
		evaluation_fail(&evaluation, rest,
				*rest == '=' || (rest[1] == *rest && strchr("+-", *rest))
					? "nothing is ever changed"
					: "an operator is missing here");
	if (!value.failure && value.type == &evaluation.untyped)
		arithmetic_need_cast(&evaluation, expression);
	if (evaluation.error)
		return (struct query_answer){{.error = evaluation.error}, (size_t)(evaluation.error_at - expression)};
	return (struct query_answer){pretty_value(variables, value), 0};
}
