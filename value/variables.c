#include "value/variables.h"

#include "value/dwarf/declared.h"
#include "value/plain/print.h"
#include "value/pretty/pretty.h"

struct variables *variables_open(struct process *process)
{
	struct variables *variables = arena_new(process->arena, struct variables);

	variables->process = process;
	variables->is_thrifty = true;
	return variables;
}

static struct variable read_variable(const struct location_frame *frame, struct declaration *declaration)
{
	struct variable variable = {declaration->name, declaration->type, NULL, NULL};
	struct storage storage;

	*frame->steps = 0;
	variable.value = print_variable(frame, &declaration->die);
	*frame->steps = 0;
	if (variable.value)
		variable.pretty = pretty_variable(frame->variables, declared_value(frame, &declaration->die, &storage),
						  variable.value);
	return variable;
}

struct variable_list variables_of(struct variables *variables, const struct activations *stack, size_t index,
				  size_t inline_depth, bool arguments)
{
	struct variable_list list = {0};
	unsigned steps;
	struct location_frame frame = {.variables = variables, .stack = stack, .steps = &steps};

	if (!location_frame_at(&frame, index) || inline_depth >= frame.scopes->levels.count)
		return list;
	struct level *level = &frame.scopes->levels.at[inline_depth];
	size_t count = 0;
	vec_each (declaration, &level->declarations)
		count += declaration->is_argument == arguments;
	list.at = arena_array(variables->process->arena, count, struct variable);
	vec_each (declaration, &level->declarations)
		if (declaration->is_argument == arguments)
			list.at[list.count++] = read_variable(&frame, declaration);
	return list;
}
