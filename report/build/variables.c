#include "report/build/variables.h"

#include "unwind/recipe.h"
#include "unwind/replay.h"
#include "unwind/tail_calls.h"
#include "value/variables.h"

struct thread_view {
	struct builder *builder;
	const struct stack *stack;
	struct activations activations;
};

/* A walk that ends at a smashed return address gives no CFA, and that frame's variables matter most. */
static uint64_t cfa_of_last_frame(struct walker *walker, const struct frame_state *state)
{
	struct registers registers = state->registers;
	const struct row *row =
		walker->arch->stepper ? NULL : tables_row(&recipe_for(walker, &registers)->tables, &registers);

	return row && !row->loose_sp ? row_apply(walker->process, row, &registers).cfa : 0;
}

static bool get_activation(void *context, size_t index, struct activation *activation)
{
	const struct thread_view *view = context;

	if (index >= view->stack->frames.count)
		return false;
	const struct frame *frame = &view->stack->frames.at[index];
	*activation = (struct activation){
		.pc = frame->pc,
		.exact_pc = frame->exact_pc,
		.object = runtimes_code_at(view->builder->runtimes, frame_lookup_address(frame), frame->exact_pc, 0)
				  .object};
	const struct frame_state *state = replay_state(view->builder->replay, view->stack, index);
	if (state) {
		activation->registers = &state->registers;
		activation->cfa = state->cfa ?: cfa_of_last_frame(view->builder->walker, state);
	}
	return true;
}

static bool is_called_by_next(void *context, size_t index, uint64_t target)
{
	const struct thread_view *view = context;

	return tail_calls_is_direct(view->builder->tail_calls, &view->stack->frames.at[index], target);
}

/* An address's sites lie in a row that ends with the function which holds the others. */
size_t variables_inline_depth(const struct report_site *site)
{
	size_t depth = 0;

	while (site[depth].inlined)
		depth++;
	return depth;
}

static struct report_variables list_variables(struct builder *builder, const struct activations *stack,
					      const struct report_frame *frame, bool arguments)
{
	struct variable_list list =
		variables_of(builder->variables, stack, frame->walked, variables_inline_depth(frame->site), arguments);
	struct report_variables made = {arena_array(builder->arena, list.count, struct report_variable), list.count,
					list.count};

	for (size_t i = 0; i < list.count; i++)
		made.at[i] =
			(struct report_variable){list.at[i].name, list.at[i].type, list.at[i].value, list.at[i].pretty};
	return made;
}

const struct activations *variables_stack(struct builder *builder, const struct task *task)
{
	struct thread_view *view = arena_new(builder->arena, struct thread_view);

	if (!builder->replay)
		builder->replay = replay_open(builder->walker);
	*view = (struct thread_view){builder, &task->stack, {view, get_activation, is_called_by_next, task->thread}};
	return &view->activations;
}

void variables_add(struct builder *builder, struct task *task)
{
	const struct activations *stack = variables_stack(builder, task);

	if (!builder->variables)
		builder->variables = variables_open(builder->process);
	vec_each (frame, &task->report.frames) {
		/* Its runtime has given it its variables. */
		if (frame->scripted)
			continue;
		struct report_extra *extra = report_extra_of(builder->arena, frame);
		extra->has_args = builder->options->args;
		extra->has_locals = builder->options->locals;
		if (extra->has_args)
			extra->args = list_variables(builder, stack, frame, true);
		if (extra->has_locals)
			extra->locals = list_variables(builder, stack, frame, false);
	}
}
