/* Py_FatalError, which writes its text to stderr and aborts. */
#pragma once

#include "runtime/runtime.h"

enum {
	PYTHON_FATAL_FUNCTIONS = 3
};

/* Their symbols, in the order of `functions` below. */
#define PYTHON_FATAL_SYMBOLS "Py_FatalError", "_Py_FatalErrorFunc", "_Py_FatalErrorFormat"

/* Whether a frame at the address may be of one of those, and so must keep its registers. */
bool python_fatal_is_near(const uint64_t functions[PYTHON_FATAL_FUNCTIONS], uint64_t address);

/* Adds the finding if the abort came from one of them. */
void python_fatal_explain(struct process *process, const struct module *module, const struct incident *incident,
			  struct findings *out);
