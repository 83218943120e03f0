/* The frames of a stack, as the reader of variables sees them. */
#pragma once

#include "process/process.h"

/* What the walk knows of one frame. */
struct activation {
	uint64_t pc;
	bool exact_pc;                     /* pc is in the frame's own instruction, and not behind a call */
	const struct registers *registers; /* NULL if none is known */
	uint64_t cfa;                      /* 0 if not known */
	struct module *object;             /* what a code generator registered for the code, or NULL */
};

/* One thread's frames, innermost first. */
struct activations {
	void *context;
	/* False past the last frame. */
	bool (*get)(void *context, size_t index, struct activation *activation);
	/* Whether the frame's function was entered by the next frame's call and by no tail call since.
	 * `target` is where that call went if it is indirect, or 0. */
	bool (*is_called_by_next)(void *context, size_t index, uint64_t target);
	const struct thread *thread; /* for thread-local variables; or NULL */
};
