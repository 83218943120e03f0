#include "report/build/tasks.h"

#include "base/limits.h"
#include "cause/origin.h"
#include "report/build/fold.h"
#include "report/build/frames.h"
#include "report/build/modules.h"
#include "report/build/script_frames.h"
#include "report/build/variables.h"
#include "report/tasks.h"
#include "runtime/task_sink.h"

enum {
	MAX_TASKS_WITH_VARIABLES = 10000,
	MAX_FRAMES_FROM_THREAD = 1 << 16, /* an overflow leaves millions, which need not be kept twice */
};

/* A stack that tasks share. Addresses on it differ from task to task, so its frames have no sp. */
struct shared_stack {
	struct report_thread report;
	size_t walked;      /* one more than its index among those that wait for their names, or 0 */
	bool has_registers; /* it is one task's alone, for its variables */
	bool shown;         /* a task with its frames has shown its variables */
};

struct group {
	struct report_task_group report;
	struct shared_stack *stack;
	const struct shared_stack *creator; /* of one frame, or NULL */
};

struct pass {
	struct task_sink sink;
	struct builder *builder;
	struct report_tasks *tasks;
	struct map walks, listings; /* struct shared_stack by a key of its frames */
	struct map groups;          /* by a key of all that members share */
	struct map sites;           /* of scripts' frames, by the address of a struct location */
	struct module *interpreter; /* of the task that is being added */
	struct tasks unnamed;       /* each distinct walk */
	VEC(struct shared_stack *) stacks;
	struct stack walk;            /* the latest, whose room the next one takes over */
	struct report_frames listing; /* the same for frames that came ready */
	size_t frames_seen, frames_kept, with_variables;
};

static uint64_t mix(uint64_t key, uint64_t value)
{
	key = (key ^ value) * 0x9e3779b97f4a7c15u;
	return key ^ key >> 29;
}

static bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

static uint64_t key_of_text(const char *text)
{
	return text ? map_key(text, strlen(text)) : 0;
}

/* With `walked`, the stack waits for its names. */
static struct shared_stack *new_stack(struct pass *pass, const struct task *walked)
{
	struct arena *arena = pass->builder->arena;
	struct shared_stack *stack = arena_new(arena, struct shared_stack);

	vec_push(arena, &pass->stacks, stack);
	if (!walked)
		return stack;
	vec_push(arena, &pass->unnamed, *walked);
	stack->walked = pass->unnamed.count;
	pass->frames_kept += walked->stack.frames.count;
	return stack;
}

static bool is_same_walk(const struct stack *a, const struct stack *b)
{
	if (a->frames.count != b->frames.count || !same_text(a->end, b->end))
		return false;
	for (size_t i = 0; i < a->frames.count; i++) {
		const struct frame *x = &a->frames.at[i], *y = &b->frames.at[i];
		if (x->pc != y->pc || x->method != y->method || x->exact_pc != y->exact_pc ||
		    x->after_gap != y->after_gap)
			return false;
	}
	return true;
}

static struct shared_stack *share_walk(struct pass *pass, const struct stack *walk)
{
	struct arena *arena = pass->builder->arena;
	uint64_t key = walk->complete ? 0 : key_of_text(walk->end);

	vec_each (frame, &walk->frames)
		key = mix(key, frame->pc);
	struct shared_stack *stack = map_get(&pass->walks, key);
	if (stack && is_same_walk(&pass->unnamed.at[stack->walked - 1].stack, walk))
		return stack;

	struct task copy = {.stack = *walk};
	copy.stack.frames.at = arena_copy(arena, walk->frames.at, walk->frames.count * sizeof *walk->frames.at);
	vec_each (frame, &copy.stack.frames)
		frame->sp = 0;
	stack = new_stack(pass, &copy);
	map_put(arena, &pass->walks, key, stack);
	return stack;
}

static const struct report_site *site_for(struct pass *pass, const struct script_frame *frame)
{
	const struct location *location = frame->location;
	struct report_site *site = map_get(&pass->sites, (uintptr_t)location);

	if (site)
		return site;
	site = script_frames_new_site(pass->builder, frame);
	site->module = pass->interpreter ? modules_use(pass->builder, pass->interpreter) : NULL;
	map_put(pass->builder->arena, &pass->sites, (uintptr_t)location, site);
	return site;
}

static struct report_frame frame_for(struct pass *pass, const struct script_frame *frame)
{
	struct report_frame made = {
		.site = site_for(pass, frame), .method = frame->method ?: "runtime", .virtual = true, .scripted = true};

	if (frame->args.count || frame->locals.count)
		*report_extra_of(pass->builder->arena, &made) =
			(struct report_extra){.has_args = pass->sink.wants_args,
					      .has_locals = pass->sink.wants_locals,
					      .args = frame->args,
					      .locals = frame->locals};
	return made;
}

/* Frames with variables or with an sp belong to one task alone. */
static bool is_same_listing(const struct report_frames *a, const struct report_frames *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->at[i].site != b->at[i].site || a->at[i].extra || b->at[i].extra || a->at[i].sp != b->at[i].sp)
			return false;
	return true;
}

static struct shared_stack *share_listing(struct pass *pass, const struct task_record *task)
{
	struct arena *arena = pass->builder->arena;
	struct report_frames *frames = &pass->listing;
	const char *end = task->trouble ?: "outermost frame";
	uint64_t key = key_of_text(task->trouble);

	frames->count = 0;
	for (size_t i = 0; i < task->frame_count; i++) {
		struct report_frame frame = task->frames ? frame_for(pass, &task->frames[i]) : task->on_thread[i];
		if (!task->frames && frame.extra) /* folding writes to it */
			frame.extra = arena_copy(arena, frame.extra, sizeof *frame.extra);
		key = mix(key, frame.site->id);
		vec_push(arena, frames, frame);
	}
	struct shared_stack *stack = map_get(&pass->listings, key);
	if (stack && same_text(stack->report.end, end) && is_same_listing(&stack->report.frames, frames))
		return stack;

	stack = new_stack(pass, NULL);
	map_put(arena, &pass->listings, key, stack);
	pass->frames_kept += frames->count;
	stack->report = (struct report_thread){.complete = !task->trouble, .end = end};
	if (frames->count)
		stack->report.frames =
			(struct report_frames){arena_copy(arena, frames->at, frames->count * sizeof *frames->at),
					       frames->count, frames->count};
	return stack;
}

static bool shows_variables(struct pass *pass, struct shared_stack *shared)
{
	const struct build_options *options = pass->builder->options;

	if (!(options->args || options->locals) || (shared->shown && options->fold))
		return false;
	shared->shown = true;
	if (pass->with_variables == MAX_TASKS_WITH_VARIABLES)
		warnings_add(pass->builder->process->warnings, "past the limit of %d tasks, none shows variables",
			     MAX_TASKS_WITH_VARIABLES);
	return pass->with_variables++ < MAX_TASKS_WITH_VARIABLES;
}

static struct shared_stack *walk_for_variables(struct pass *pass, const struct registers *registers)
{
	struct task task = {0};

	walk_task(pass->builder->walker, registers, true, &task.stack);
	struct shared_stack *stack = new_stack(pass, &task);
	stack->has_registers = true;
	return stack;
}

static struct shared_stack *stack_of(struct pass *pass, const struct task_record *task)
{
	if (!task->registers) {
		struct task_record listed = *task;
		if (task->on_thread && task->frame_count > MAX_FRAMES_FROM_THREAD) {
			listed.frame_count = MAX_FRAMES_FROM_THREAD;
			listed.trouble = "its thread has the rest of its frames";
		}
		pass->frames_seen += listed.frame_count;
		return share_listing(pass, &listed);
	}
	walk_task(pass->builder->walker, task->registers, false, &pass->walk);
	pass->frames_seen += pass->walk.frames.count;
	struct shared_stack *shared = share_walk(pass, &pass->walk);
	return shows_variables(pass, shared) ? walk_for_variables(pass, task->registers) : shared;
}

static struct group *group_of(struct pass *pass, const struct task_record *task)
{
	struct arena *arena = pass->builder->arena;
	struct group wanted = {{.kind = task->kind, .state = task->state, .on_thread = task->on_thread != NULL},
			       stack_of(pass, task),
			       NULL};

	if (task->created_by)
		wanted.report.created_by = site_for(pass, &(struct script_frame){.location = task->created_by});
	if (task->created_at)
		wanted.creator = share_walk(
			pass, &(struct stack){{&(struct frame){.pc = task->created_at}, 1, 1}, true, "a creator"});

	uint64_t key = mix(mix(key_of_text(task->state), (uintptr_t)wanted.stack),
			   (uintptr_t)wanted.creator ^ (uintptr_t)wanted.report.created_by);
	struct group *group = map_get(&pass->groups, key);
	if (group && group->stack == wanted.stack && group->creator == wanted.creator &&
	    group->report.created_by == wanted.report.created_by && same_text(group->report.kind, task->kind) &&
	    same_text(group->report.state, task->state))
		return group;
	group = arena_copy(arena, &wanted, sizeof wanted);
	map_put(arena, &pass->groups, key, group);
	vec_push(arena, &pass->tasks->groups, &group->report);
	return group;
}

static bool add(struct task_sink *sink, const struct task_record *task)
{
	struct pass *pass = (struct pass *)sink;
	uint32_t index = (uint32_t)pass->tasks->all.count;

	if (index == LIMIT_TASKS || pass->frames_seen >= LIMIT_TASK_FRAMES || pass->frames_kept >= LIMIT_FRAMES) {
		warnings_add(pass->builder->process->warnings,
			     "only the first %u tasks are listed: there are more tasks or frames than the limits allow",
			     index);
		return false;
	}
	pass->interpreter = task->interpreter;
	struct report_task_group *group = &group_of(pass, task)->report;
	if (group->count++)
		pass->tasks->all.at[group->last].next = index;
	else
		group->first = index;
	group->last = index;
	vec_push(pass->builder->arena, &pass->tasks->all,
		 (struct report_task){group, task->name, task->waits_for, task->id, task->tid, 0, task->id_is_address});
	return true;
}

static void name_walks(struct pass *pass)
{
	if (!pass->unnamed.count)
		return;
	struct sites *sites = sites_build(pass->builder, &pass->unnamed);
	vec_each (stack, &pass->stacks) {
		if (!(*stack)->walked)
			continue;
		struct task *task = &pass->unnamed.at[(*stack)->walked - 1];
		frames_build(pass->builder, sites, task);
		(*stack)->report = task->report;
	}
}

static bool has_own_code(const struct shared_stack *stack)
{
	vec_each (frame, &stack->report.frames)
		if (origin_is_programs_own(frame))
			return true;
	return false;
}

void tasks_add(struct builder *builder)
{
	const struct build_options *options = builder->options;
	struct pass pass = {.sink = {add, options->args, options->locals},
			    .builder = builder,
			    .tasks = arena_new(builder->arena, struct report_tasks)};

	/* A walk may attach more runtimes, which moves the list. */
	VEC(const struct runtime_instance *) listers = {0};
	runtimes_each (instance, builder->runtimes, tasks)
		vec_push(builder->arena, &listers, instance);
	vec_each (lister, &listers)
		(*lister)->runtime->tasks((*lister)->self, &builder->tasks, &pass.sink);

	name_walks(&pass);
	vec_each (entry, &pass.tasks->groups) {
		struct group *group = (struct group *)*entry;
		group->report.stack = &group->stack->report;
		group->report.programs_own =
			has_own_code(group->stack) || (group->creator && has_own_code(group->creator));
		if (group->creator)
			group->report.created_by = group->creator->report.frames.at[0].site;
	}
	vec_each (stack, &pass.stacks) {
		frames_trim(builder, &(*stack)->report);
		if (options->fold)
			fold_cycles(builder, &(*stack)->report);
		if ((*stack)->has_registers)
			variables_add(builder, &(struct task){.stack = pass.unnamed.at[(*stack)->walked - 1].stack,
							      .report = (*stack)->report});
	}
	pass.tasks->folded = options->fold;
	builder->report->tasks = pass.tasks;
}
