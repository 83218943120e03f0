/* How a runtime lists its tasks: goroutines, coroutines, fibers, virtual threads. */
#pragma once

#include "runtime/runtime.h"

/* One task. Its strings and locations must last as long as the arena; the rest only during the call. */
struct task_record {
	const char *kind; /* a noun in the singular: "goroutine", "asyncio", "virtual-thread" */
	uint64_t id;
	bool id_is_address;       /* the runtime gives it no number */
	const char *name, *state; /* or NULL. The state is the runtime's own word */
	int32_t tid;              /* of the thread that runs it, or 0 */

	const struct wait *waits_for; /* or NULL; it must last, and tasks may share one */

	/* Where it was started, if that is known: one of these. */
	uint64_t created_at; /* a return address */
	const struct location *created_by;

	/* Its stack, innermost frame first: one of these, or none. */
	const struct registers *registers;    /* to walk from */
	const struct script_frame *frames;    /* frames with the very same location are equal, so keep those in a map */
	const struct report_frame *on_thread; /* a run of some thread's report.frames */
	size_t frame_count;                   /* of the latter two */
	struct module *interpreter;           /* that runs `frames`, or NULL */
	const char *trouble;                  /* why frames are missing, or NULL if none are */
};

struct task_sink {
	/* Tasks with equal stacks share them, so a million cost little. False once a limit is reached, which it
	 * reports. */
	bool (*add)(struct task_sink *sink, const struct task_record *task);
	bool wants_args, wants_locals;
};
