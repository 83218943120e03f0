#include "report/build/variables.h"

#include "report/variables.h"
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

const struct activations *variables_stack(struct builder *builder, const struct task *task)
{
	struct thread_view *view = arena_new(builder->arena, struct thread_view);

	if (!builder->replay)
		builder->replay = replay_open(builder->walker);
	*view = (struct thread_view){builder, &task->stack, {view, get_activation, is_called_by_next, task->thread}};
	return &view->activations;
}

/* The pass over one stack. */
struct pass {
	struct builder *builder;
	const struct activations *activations;
	struct map firsts;                  /* by the ID of a site: the frame whose extra the next ones there share */
	struct report_variables listed;     /* of a frame that shares none */
	struct report_extra *shared;        /* of one that does, */
	const struct report_variable *next; /* and what that has in the place of its next variable */
};

static void visit_variables(struct pass *pass, const struct report_frame *frame, bool arguments,
			    variable_visitor *visit)
{
	variables_each(pass->builder->variables, pass->activations, frame->walked, variables_inline_depth(frame->site),
		       arguments, visit, pass);
}

static void list_variable(void *context, const struct variable *variable)
{
	struct pass *pass = context;
	struct arena *arena = pass->builder->arena;
	const char *value = variable->value ? arena_string(arena, variable->value, SIZE_MAX) : NULL;
	const char *pretty =
		variable->pretty == variable->value ? value : arena_string(arena, variable->pretty, SIZE_MAX);

	vec_push(arena, &pass->listed, (struct report_variable){variable->name, variable->type, value, pretty});
}

static struct report_variables list_variables(struct pass *pass, const struct report_frame *frame, bool arguments)
{
	pass->listed.count = 0;
	visit_variables(pass, frame, arguments, list_variable);
	size_t count = pass->listed.count;
	return (struct report_variables){
		count ? arena_copy(pass->builder->arena, pass->listed.at, count * sizeof *pass->listed.at) : NULL,
		count, count};
}

/* Its earlier extra may be shared, so it gets a new one. */
static void add_lists(struct pass *pass, struct report_frame *frame)
{
	const struct build_options *options = pass->builder->options;
	struct report_extra *extra = arena_new(pass->builder->arena, struct report_extra);

	if (frame->extra)
		*extra = (struct report_extra){.bsp = frame->extra->bsp,
					       .repeat_length = frame->extra->repeat_length,
					       .repeat_count = frame->extra->repeat_count};
	frame->extra = extra;
	frame->changes = 0;
	extra->has_args = options->args;
	extra->has_locals = options->locals;
	if (extra->has_args)
		extra->args = list_variables(pass, frame, true);
	if (extra->has_locals)
		extra->locals = list_variables(pass, frame, false);
}

static void add_change(void *context, const struct variable *variable)
{
	struct pass *pass = context;

	report_add_change(pass->builder->arena, pass->shared, pass->next++, variable->value, variable->pretty);
}

static void add_changes(struct pass *pass, struct report_frame *frame, struct report_extra *shared)
{
	report_share_extra(frame, shared);
	pass->shared = shared;
	pass->next = shared->args.at;
	if (shared->args.count)
		visit_variables(pass, frame, true, add_change);
	pass->next = shared->locals.at;
	if (shared->locals.count)
		visit_variables(pass, frame, false, add_change);
}

/* Of two frames at one site. */
static bool declare_the_same(const struct stack *stack, const struct report_frame *left,
			     const struct report_frame *right)
{
	const struct frame *a = &stack->frames.at[left->walked], *b = &stack->frames.at[right->walked];

	return a->pc == b->pc && a->exact_pc == b->exact_pc;
}

void variables_add(struct builder *builder, struct task *task)
{
	struct pass pass = {.builder = builder, .activations = variables_stack(builder, task)};

	if (!builder->variables)
		builder->variables = variables_open(builder->process);
	vec_each (frame, &task->report.frames) {
		/* Its runtime has given it its variables. */
		if (frame->scripted)
			continue;
		const struct report_frame *first = frame->extra ? NULL : map_get(&pass.firsts, frame->site->id);
		if (first && report_can_share(first->extra) && declare_the_same(&task->stack, first, frame)) {
			add_changes(&pass, frame, first->extra);
			continue;
		}
		if (!frame->extra)
			map_put(builder->arena, &pass.firsts, frame->site->id, frame);
		add_lists(&pass, frame);
	}
	arena_release(builder->arena, pass.firsts.entries);
	arena_release(builder->arena, pass.listed.at);
}
