#include "runtime/php/stack.h"

#include "runtime/php/fields.h"

static const struct script_layout layouts[] = {
#include "runtime/php/layouts.inc"
};

bool php_choose_layout(struct script_reader *reader, const char *interface)
{
	return script_choose_layout(reader, layouts, COUNT_OF(layouts), interface);
}

uint64_t php_stack_mark(struct script_reader *reader, uint64_t globals)
{
	return script_get(reader, globals, GLOBALS_JUMP);
}

static const char *string_at(struct script_reader *reader, uint64_t string)
{
	if ((script_get(reader, string, STRING_TYPE) & script_number(reader, TYPE_MASK)) !=
	    script_number(reader, TYPE_STRING))
		return NULL;
	return script_text(reader, string + script_number(reader, STRING_TEXT),
			   script_get(reader, string, STRING_LENGTH));
}

static const char *name_of(struct script_reader *reader, uint64_t function)
{
	uint64_t class = script_get(reader, function, FUNCTION_CLASS);

	return script_qualify(reader, string_at(reader, script_get(reader, class, CLASS_NAME)),
			      string_at(reader, script_get(reader, function, FUNCTION_NAME)));
}

/* Code outside of functions has the name of what brought it in. */
static const char *name_of_file(struct script_reader *reader, uint64_t frame)
{
	/* By the bit that the instruction has for each. */
	static const char *const ways[] = {"eval", "include", "include_once", "require", "require_once"};
	uint64_t caller = script_get(reader, frame, FRAME_PREVIOUS), op = script_get(reader, caller, FRAME_OP);
	uint64_t kind = script_get(reader, script_get(reader, caller, FRAME_FUNCTION), FUNCTION_KIND);

	if (!caller)
		return "{main}";
	if (kind != script_number(reader, KIND_INTERNAL) &&
	    script_get(reader, op, OP_CODE) == script_number(reader, CODE_INCLUDE))
		for (size_t bit = 0; bit < COUNT_OF(ways); bit++)
			if (script_get(reader, op, OP_DETAIL) == 1u << bit)
				return ways[bit];
	return "{file}";
}

static uint64_t line_of(struct script_reader *reader, uint64_t globals, uint64_t frame, struct script_moment moment)
{
	uint64_t function = script_get(reader, frame, FRAME_FUNCTION), step = script_number(reader, OP_SIZE);
	uint64_t first = script_get(reader, function, FUNCTION_OPS);
	uint64_t size = script_get(reader, function, FUNCTION_OP_COUNT) * step;
	uint64_t op = script_current_pc(moment, first, first + size - step, step, script_get(reader, frame, FRAME_OP));

	/* While an exception is handled, the frame stands at a shared instruction. */
	if (op && op - first >= size)
		op = script_get(reader, globals, GLOBALS_THROWING_OP);
	return op - first < size ? script_get(reader, op, OP_LINE) : 0;
}

/* Returns whether the frame runs a script's code. */
static bool push_script(struct script_reader *reader, uint64_t globals, uint64_t frame, struct script_moment moment,
			struct script_stack *stack)
{
	uint64_t function = script_get(reader, frame, FRAME_FUNCTION),
		 kind = script_get(reader, function, FUNCTION_KIND);
	bool is_script = kind == script_number(reader, KIND_USER) || kind == script_number(reader, KIND_EVAL);
	const char *file = is_script ? string_at(reader, script_get(reader, function, FUNCTION_FILE)) : NULL;

	if (!file)
		script_stack_push(reader, stack, NULL, NULL, 0, 0);
	else
		script_stack_push(reader, stack,
				  script_get(reader, function, FUNCTION_NAME) ? name_of(reader, function)
									      : name_of_file(reader, frame),
				  file, line_of(reader, globals, frame, moment), 0);
	return is_script;
}

/* Through `yield from`, the innermost generator is resumed at once. A placeholder in the outermost stands for those
 * that wait for it, each of which points at the next inner one. */
static void push_waiting(struct script_reader *reader, uint64_t globals, uint64_t placeholder,
			 struct script_stack *stack)
{
	uint64_t generator = script_get(reader, placeholder, FRAME_OBJECT);
	size_t first = stack->calls.count;
	struct script_chain chain = {0};

	if (generator + script_number(reader, GENERATOR_PLACEHOLDER) != placeholder)
		return;
	for (uint64_t inner; script_chain_follows(&chain, inner = script_get(reader, generator, GENERATOR_DELEGATE));
	     generator = inner)
		push_script(reader, globals, script_get(reader, generator, GENERATOR_FRAME), (struct script_moment){0},
			    stack);
	stack->damaged |= chain.circular;
	for (size_t i = first; first && i < stack->calls.count; i++)
		stack->calls.at[i].run = stack->calls.at[first - 1].run;
	for (size_t last = stack->calls.count; first + 1 < last; first++, last--) {
		struct script_call outer = stack->calls.at[first];
		stack->calls.at[first] = stack->calls.at[last - 1];
		stack->calls.at[last - 1] = outer;
	}
}

void php_read_stack(struct script_reader *reader, uint64_t globals, struct script_moment moment,
		    struct script_stack *stack)
{
	struct script_chain chain = {0};

	for (uint64_t frame = script_get(reader, globals, GLOBALS_FRAME); script_chain_follows(&chain, frame);
	     frame = script_get(reader, frame, FRAME_PREVIOUS)) {
		uint64_t function = script_get(reader, frame, FRAME_FUNCTION);

		stack->damaged |= memory_read(reader->process, frame, &(uint64_t){0}, SCRIPT_WORD) != MEMORY_PRESENT;
		if (!function)
			push_waiting(reader, globals, frame, stack);
		else if (script_get(reader, function, FUNCTION_KIND) != script_number(reader, KIND_INTERNAL))
			stack->runs += push_script(reader, globals, frame, moment, stack) &&
				       script_get(reader, frame, FRAME_FLAGS) & script_number(reader, FLAG_ENTRY);
		else if (script_get(reader, function, FUNCTION_NAME))
			script_stack_push(reader, stack, name_of(reader, function), NULL, 0, ROLE_LIBRARY);
		else
			stack->split = true; /* the bottom of a fiber */
		moment = (struct script_moment){0};
	}
	stack->damaged |= chain.circular;
}
