#include "value/variables.h"

#include "value/plain/print.h"

struct variables *variables_open(struct process *process)
{
	struct variables *variables = arena_new(process->arena, struct variables);

	variables->process = process;
	return variables;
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
	vec_each (declaration, &level->declarations) {
		steps = 0;
		if (declaration->is_argument == arguments)
			list.at[list.count++] = (struct variable){declaration->name, declaration->type,
								  print_variable(&frame, &declaration->die)};
	}
	return list;
}
