#pragma once

#include "runtime/runtime.h"

struct walk_options {
	unsigned methods;    /* the set that may be used */
	bool keep_registers; /* for every frame, to show variables */
	struct runtime_options runtimes;
};
