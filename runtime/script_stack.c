#include "runtime/script_stack.h"

#include "base/limits.h"
#include "base/text.h"

void script_stack_push(struct script_reader *reader, struct script_stack *stack, const char *function, const char *file,
		       uint64_t line, unsigned roles)
{
	stack->damaged |= stack->calls.count == LIMIT_FRAMES;
	/* What has no name can be no origin. */
	if (!stack->damaged)
		vec_push(reader->process->arena, &stack->calls,
			 (struct script_call){script_location(reader, function, file, line),
					      function ? roles : ROLE_LIBRARY, stack->runs});
}

/* A frame can be half built, but many that are mean another layout. */
static bool is_believable(const struct script_stack *stack)
{
	size_t unnamed = 0;

	vec_each (call, &stack->calls)
		unnamed += !call->location->function;
	return !stack->damaged && (unnamed <= 1 || unnamed * 2 < stack->calls.count);
}

void script_stack_place(struct script_reader *reader, const struct script_stack *stack, const struct task *task,
			const struct report_frame *otherwise, struct frame_sink *out)
{
	if (!is_believable(stack) || !script_may_read(reader)) {
		script_misfit(reader);
		return;
	}
	if (!stack->calls.count)
		return;
	/* The innermost run may have begun before its loop, or ended before it. So where both stacks reach their
	 * bottom, they are matched from there. */
	int64_t runs = (int64_t)max_u64(stack->runs, vec_last(&stack->calls)->run + 1);
	int64_t shift = task->stack.complete && !stack->split ? (int64_t)stack->loops.count - runs : 0;

	vec_each (call, &stack->calls) {
		size_t index = call->run + shift < 0 ? 0 : (size_t)(call->run + shift);
		if (!call->location->function)
			warnings_add(reader->process->warnings,
				     "a %s frame of thread %d has no name, as it is half built or damaged",
				     reader->title, task->thread->tid);
		out->add(out, index < stack->loops.count ? stack->loops.at[index] : otherwise,
			 &(struct script_frame){.location = call->location, .roles = call->roles});
	}
}

unsigned script_module_role(const struct script_reader *reader, const struct report_site *site)
{
	if (!reader->module || !site->module || site->module->start != reader->module->start)
		return 0;
	const char *name = reader->module->name;
	if (text_begins_with(name, "lib"))
		name += strlen("lib");
	return text_begins_with(name, reader->language) ? ROLE_LIBRARY : 0;
}
