/* The place of Python's frames among a thread's native ones.
 *
 * From 3.10 on, each call of the evaluation loop keeps a record on the machine's stack, so the native frame that runs
 * a Python frame is known by address, without any symbol. Before, there is one call for each frame, and they are
 * counted. */
#pragma once

#include "runtime/python/threads.h"

/* The symbol of the evaluation loop. A compiler may add a suffix. */
#define PYTHON_LOOP "_PyEval_EvalFrameDefault"

struct python_placed {
	const struct python_frame *frame;
	const struct report_frame *host; /* that it stands before; NULL if the walk ended before it came there */
};

struct python_order {
	VEC(struct python_placed) frames;
	struct python_thread_list threads; /* the states that the task runs */
};

/* Fills in an order that is all zeros. `module` holds the evaluation loop. */
void python_order_find(struct python *python, struct python_threads *threads, const struct module *module,
		       const struct task *task, struct python_order *order);

/* Whether the frame is a call of the loop, by its symbol. */
bool python_is_loop(const struct process *process, const struct module *module, const struct report_frame *frame);
