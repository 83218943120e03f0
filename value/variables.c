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

static void visit_variable(const struct location_frame *frame, struct declaration *declaration, variable_visitor *visit,
			   void *context)
{
	struct variable variable = {declaration->name, declaration->type, NULL, NULL};
	char plain[PRINT_MAX_TEXT];
	struct storage storage;
	struct sheet sheet;

	*frame->steps = 0;
	variable.value = print_variable(frame, &declaration->die, plain);
	*frame->steps = 0;
	if (variable.value)
		variable.pretty = pretty_variable(frame->variables, declared_value(frame, &declaration->die, &storage),
						  variable.value, &sheet);
	visit(context, &variable);
}

void variables_each(struct variables *variables, const struct activations *stack, size_t index, size_t inline_depth,
		    bool arguments, variable_visitor *visit, void *context)
{
	unsigned steps;
	struct location_frame frame = {.variables = variables, .stack = stack, .steps = &steps};

	if (!location_frame_at(&frame, index) || inline_depth >= frame.scopes->levels.count)
		return;
	vec_each (declaration, &frame.scopes->levels.at[inline_depth].declarations)
		if (declaration->is_argument == arguments)
			visit_variable(&frame, declaration, visit, context);
}
