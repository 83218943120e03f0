/* CPython: its frames stand before the call of the evaluation loop that runs them. */
#include "base/text.h"
#include "runtime/python/frames.h"
#include "runtime/runtime.h"

/* The symbol of the evaluation loop. A compiler may add a suffix. */
#define LOOP "_PyEval_EvalFrameDefault"

enum {
	MAX_LOOP_FRAME_SIZE = 4096 /* taken where the walk does not show the frame's end */
};

struct interpreter {
	struct process *process;
	struct module *module;
	bool tried;
	struct python *python; /* or NULL */
	struct python_frames found;
};

static void *attach(const struct runtime_host *host)
{
	struct interpreter interpreter = {.process = host->process, .module = host->module};

	return arena_copy(host->process->arena, &interpreter, sizeof interpreter);
}

static void add_frames_of_call(struct interpreter *self, const struct stack *stack, const struct report_frame *loop,
			       struct frame_sink *out)
{
	const struct frame *frame = &stack->frames.at[loop->walked], *caller = frame + 1;

	if (!self->tried)
		self->python = python_open(self->process, self->module);
	self->tried = true;
	if (!self->python)
		return;
	while (caller <= vec_last(&stack->frames) && caller->method == METHOD_TAIL_CALL)
		caller++;
	bool bounded = caller <= vec_last(&stack->frames) && caller->sp && !caller->after_gap;
	self->found.count = 0;
	python_frames_in(self->python, frame->sp, bounded ? caller->sp : frame->sp + MAX_LOOP_FRAME_SIZE, &self->found);
	vec_each (location, &self->found)
		out->add(out, loop, &(struct script_frame){.location = *location, .method = "python"});
}

static void add_frames(void *self, struct task *task, struct frame_sink *out)
{
	struct interpreter *interpreter = self;

	vec_each (frame, &task->native)
		if (frame->site->symbol && !frame->virtual && frame->sp &&
		    text_begins_with(frame->site->symbol, LOOP) &&
		    module_at(interpreter->process, frame->site->pc) == interpreter->module)
			add_frames_of_call(interpreter, &task->stack, frame, out);
}

const struct runtime runtime_python = {
	.name = "python",
	.anchors = (const char *const[]){LOOP, NULL},
	.attach = attach,
	.add_frames = add_frames,
};
