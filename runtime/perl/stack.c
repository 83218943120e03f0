#include "runtime/perl/stack.h"

#include "runtime/perl/fields.h"
#include "runtime/perl/subs.h"

static const struct script_layout layouts[] = {
#include "runtime/perl/layouts.inc"
};

enum {
	JUMP_LEEWAY = 4 * SCRIPT_WORD,
	UNSETTLED_CALLS = 2, /* the innermost, and its caller */
};

/* Where the next outer call stands. */
struct position {
	uint64_t statement, op;
	bool returns; /* `op` is where a call returns to, and not the one that runs */
	bool innermost;
	uint64_t line;      /* once it is known */
	unsigned unsettled; /* so many more calls may have the statement of another */
};

bool perl_choose_layout(struct script_reader *reader, const char *version)
{
	return script_choose_layout(reader, layouts, COUNT_OF(layouts), version);
}

/* The list of buffers ends with one that lies right behind its head. */
static bool is_head_of_jumps(struct script_reader *reader, uint64_t head)
{
	struct script_chain chain = {0};
	uint64_t jump = script_word(reader, head);

	while (jump != head + SCRIPT_WORD && script_chain_follows(&chain, jump))
		jump = perl_next_jump(reader, jump);
	return jump == head + SCRIPT_WORD && !perl_next_jump(reader, jump);
}

/* A struct stat lies before the head, and its size depends on the architecture. */
uint64_t perl_first_jump(struct script_reader *reader, uint64_t interpreter)
{
	uint64_t array = script_get(reader, script_get(reader, interpreter, INTERPRETER_STACK), STACK_ARRAY);
	uint64_t head = interpreter + script_number(reader, INTERPRETER_JUMP);

	for (uint64_t less = 0; less <= JUMP_LEEWAY && perl_is(reader, array, TYPE_LIST); less += SCRIPT_WORD)
		if (is_head_of_jumps(reader, head - less))
			return script_word(reader, head - less);
	return 0;
}

uint64_t perl_next_jump(struct script_reader *reader, uint64_t jump)
{
	return script_get(reader, jump, JUMP_PREVIOUS);
}

static bool is_standard(const char *file)
{
	static const char *const folders[] = {"/usr/share/perl/", "-gnu/perl/", "-gnu/perl-base/", "/core_perl/"};

	for (size_t i = 0; file && i < COUNT_OF(folders); i++)
		if (strstr(file, folders[i]))
			return true;
	return false;
}

static void push(struct script_reader *reader, struct script_stack *stack, const char *name, struct position *at)
{
	const char *file = script_text(reader, script_get(reader, at->statement, STATEMENT_FILE), SCRIPT_UP_TO_NUL);

	at->line = at->line ?: perl_line(reader, at->statement, at->op, at->returns);
	script_stack_push(reader, stack, name, name ? file : NULL, at->line, is_standard(file) ? ROLE_LIBRARY : 0);
}

/* A context is counted before it has its caller's statement, and may be dropped before that is current again. */
static bool is_stray(struct script_reader *reader, uint64_t root, const struct position *at)
{
	return at->unsettled && perl_tree_lacks(reader, root, at->statement);
}

/* A context is counted before it is filled in, and after it is emptied. Then it has no sub, or one that does not count
 * this call in its depth. */
static bool is_vacant(struct script_reader *reader, uint64_t context)
{
	uint64_t sub = script_get(reader, context, CONTEXT_SUB);
	uint64_t depth = script_get(reader, script_get(reader, sub, VALUE_BODY), CODE_DEPTH);

	return !sub || (perl_is(reader, sub, TYPE_CODE) && depth != script_get(reader, context, CONTEXT_DEPTH) + 1);
}

static void push_sub(struct script_reader *reader, struct script_stack *stack, uint64_t context, struct position *at)
{
	uint64_t sub = script_get(reader, context, CONTEXT_SUB);
	uint64_t body = script_get(reader, sub, VALUE_BODY), file = script_get(reader, body, CODE_FILE);

	/* Before its first statement, the current one is the caller's. */
	bool is_new = at->innermost && !script_get(reader, context, CONTEXT_DEPTH) &&
		      at->statement == script_get(reader, context, CONTEXT_STATEMENT);
	if (is_new || is_stray(reader, script_get(reader, body, CODE_ROOT), at))
		script_stack_push(reader, stack, perl_sub_name(reader, sub),
				  script_text(reader, file, SCRIPT_UP_TO_NUL), 0, 0);
	else
		push(reader, stack, perl_sub_name(reader, sub), at);
}

static void read_context(struct script_reader *reader, uint64_t context, struct position *at,
			 struct script_stack *stack)
{
	uint64_t type = script_get(reader, context, CONTEXT_TYPE), kind = type & script_number(reader, KIND_MASK);
	uint64_t returns_to =
		kind == script_number(reader, KIND_SORT) ? 0 : script_get(reader, context, CONTEXT_RETURN);
	bool entered = !returns_to; /* from C, through a new call of the loop */

	if (kind == script_number(reader, KIND_SUB) && at->innermost && is_vacant(reader, context)) {
		/* On the way in, the interpreter still stands at the caller. */
		if (perl_op_is(reader, at->op, OP_TYPE_CALL))
			return;
	} else if (kind == script_number(reader, KIND_SUB) && !(type & script_number(reader, SUB_IS_FAKE))) {
		push_sub(reader, stack, context, at);
	} else if (kind == script_number(reader, KIND_FORMAT)) {
		push(reader, stack, perl_sub_name(reader, script_get(reader, context, CONTEXT_FORMAT)), at);
	} else if (kind == script_number(reader, KIND_EVAL) && !(type & script_number(reader, EVAL_IS_TRY))) {
		push(reader, stack, "(eval)", at);
		/* C code puts a block around the sub that it calls. */
		entered &= !(type & script_number(reader, EVAL_IS_BLOCK));
	} else {
		/* The block of a sort has a loop, but is part of the sub that sorts. */
		stack->runs += kind == script_number(reader, KIND_SORT);
		return;
	}
	stack->runs += entered;
	uint64_t statement = script_get(reader, context, CONTEXT_STATEMENT);
	bool repeats = statement == at->statement && returns_to == at->op && at->returns;
	*at = (struct position){statement, returns_to, .returns = true, .line = repeats ? at->line : 0,
				.unsettled = at->unsettled ? at->unsettled - 1 : 0};
}

void perl_read_stack(struct script_reader *reader, uint64_t interpreter, bool runs_main, bool in_interpreter,
		     struct script_stack *stack)
{
	struct position at = {script_get(reader, interpreter, INTERPRETER_STATEMENT),
			      script_get(reader, interpreter, INTERPRETER_OP), .innermost = true,
			      .unsettled = in_interpreter ? UNSETTLED_CALLS : 0};
	struct script_chain chain = {0};

	/* Sorts, ties, overloads and signals each run on a stack of their own. */
	for (uint64_t part = script_get(reader, interpreter, INTERPRETER_STACK); script_chain_follows(&chain, part);
	     part = script_get(reader, part, STACK_PREVIOUS)) {
		uint64_t contexts = script_get(reader, part, STACK_CONTEXTS);
		int32_t top = (int32_t)script_get(reader, part, STACK_TOP);

		stack->damaged |= top < -1 || top > (int32_t)script_get(reader, part, STACK_LAST) ||
				  !perl_is(reader, script_get(reader, part, STACK_ARRAY), TYPE_LIST);
		for (; top >= 0 && !stack->damaged && script_may_read(reader); top--) {
			uint64_t context = contexts + (uint64_t)top * script_number(reader, CONTEXT_SIZE);
			stack->damaged |= !script_get(reader, context, CONTEXT_STATEMENT) && !at.innermost;
			read_context(reader, context, &at, stack);
		}
	}
	stack->damaged |= chain.circular;
	if (runs_main && is_stray(reader, script_get(reader, interpreter, INTERPRETER_MAIN), &at))
		script_stack_push(reader, stack, "(main)", NULL, 0, 0);
	else if (runs_main)
		push(reader, stack, "(main)", &at);
}
