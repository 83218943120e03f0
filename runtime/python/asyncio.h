/* asyncio's tasks, each with the chain of coroutines that it awaits. */
#pragma once

#include "runtime/python/threads.h"
#include "runtime/task_sink.h"

/* Lists the tasks that are not done. `module` holds the interpreter, and may be NULL. */
void python_list_tasks(struct python *python, const struct python_threads *threads, struct module *module,
		       struct task_sink *out);
