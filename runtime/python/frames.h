/* The Python frames that the calls of CPython's evaluation loop are running. */
#pragma once

#include "runtime/python/layout.h"
#include "symbolize/symbolize.h"

/* Frames at the same instruction share their location. */
struct python_frames {
	const struct location **at;
	size_t count, room;
};

/* The interpreter that the module holds. NULL, with a warning, if its frames cannot be read. */
struct python *python_open(struct process *process, struct module *module);

/* The same for the _PyRuntime at an address, with a known layout. */
struct python *python_open_at(struct process *process, const struct python_layout *layout, uint64_t runtime);

/* Adds, innermost first, the frames that run in the call of the loop whose machine frame spans these addresses. */
void python_frames_in(struct python *python, uint64_t low, uint64_t high, struct python_frames *frames);
