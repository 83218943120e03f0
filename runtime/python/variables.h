/* A Python frame as a report has it, with its variables. */
#pragma once

#include "runtime/python/frames.h"

enum {
	PYTHON_MAX_VARIABLES = 4096 /* of one frame */
};

/* A module's or a class's body has the names that it has bound as its locals, less modules, classes and functions. */
struct script_frame python_script_frame(struct python *python, const struct python_frame *frame, bool with_args,
					bool with_locals);
