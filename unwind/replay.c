#include "unwind/replay.h"

#include "unwind/chain.h"

enum {
	WINDOWS = 4,
	WINDOW_SIZE = 2 * REPLAY_DISTANCE, /* with room for tail calls */
};

/* The frames from one that has kept its registers on. */
struct window {
	const struct frame *first;
	size_t count;
	uint64_t last_use;
	struct frame_state states[WINDOW_SIZE];
};

struct replay {
	struct walker *walker;
	uint64_t uses;
	struct window *windows[WINDOWS];
};

struct replay *replay_open(struct walker *walker)
{
	struct replay *replay = arena_new(walker->process->arena, struct replay);

	replay->walker = walker;
	return replay;
}

static void fill(struct walker *walker, struct window *window, const struct frame *end)
{
	struct cursor cursors[2] = {{.registers = window->first->state->registers}}, *cursor = cursors;
	struct frame_state *callee = window->states;

	cursor_start(walker, cursor, window->first->method);
	for (window->count = 1; window->count < WINDOW_SIZE && window->first + window->count < end; window->count++) {
		const struct frame *frame = window->first + window->count;
		struct cursor *caller = cursor == cursors ? cursors + 1 : cursors;
		if (frame->method == METHOD_TAIL_CALL)
			continue;
		struct step step = chain_step(walker, cursor, caller);
		if (step.result != STEP_DONE || caller->registers.pc != frame->pc ||
		    (frame->sp && caller->registers.value[walker->arch->machine.sp] != frame->sp))
			return;
		callee->cfa = step.cfa;
		if (frame->state)
			return;
		cursor = caller;
		callee = &window->states[window->count];
		*callee = (struct frame_state){.registers = cursor->registers};
		for (size_t i = 0; i < COUNT_OF(cursor->doubtful.bits); i++)
			callee->registers.known.bits[i] &= ~cursor->doubtful.bits[i];
	}
}

static struct window *window_from(struct replay *replay, const struct frame *first, const struct frame *end)
{
	struct window *oldest = NULL;

	for (struct window **window = replay->windows; window < replay->windows + WINDOWS; window++) {
		if (!*window)
			*window = arena_new(replay->walker->process->arena, struct window);
		if ((*window)->first == first)
			return *window;
		if (!oldest || (*window)->last_use < oldest->last_use)
			oldest = *window;
	}
	oldest->first = first;
	fill(replay->walker, oldest, end);
	return oldest;
}

const struct frame_state *replay_state(struct replay *replay, const struct stack *stack, size_t index)
{
	const struct frame *frame = &stack->frames.at[index], *first = frame;

	if (frame->state || frame->method == METHOD_TAIL_CALL || replay->walker->arch->stepper)
		return frame->state;
	while (first > stack->frames.at && frame - first < WINDOW_SIZE && !first->state)
		first--;
	if (!first->state)
		return NULL;
	struct window *window = window_from(replay, first, stack->frames.at + stack->frames.count);
	window->last_use = ++replay->uses;
	return (size_t)(frame - first) < window->count ? &window->states[frame - first] : NULL;
}
