/* The panic that a thread is in, from the data that the standard library handed to its hook.
 *
 * Rust's structures have no fixed layout, and a stripped program names no frame. So the data is known by its form,
 * and by its parts lying in the very frames that make them. What an earlier panic left on the stack lacks the latter.
 */
#pragma once

#include "runtime/task.h"

struct rust_panic {
	const char *message; /* NULL if the payload is no text */
	const char *file;
	uint32_t line, column;
	size_t caller; /* the index of the first native frame behind those that hold its data */
};

/* Looks at the task's native frames from `first` outward. */
bool rust_panic_find(struct process *process, const struct task *task, size_t first, struct rust_panic *panic);
