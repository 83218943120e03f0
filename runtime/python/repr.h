/* Python's objects as text. */
#pragma once

#include "runtime/python/reader.h"

enum {
	PYTHON_MAX_ITEMS = 100,      /* of one container */
	PYTHON_MAX_DEPTH = 8,        /* of containers in containers */
	PYTHON_MAX_REPR_SIZE = 1000, /* once the text is so long, every open container ends with "..." */
};

/* The built-in types as repr() writes them. No code of the process is run, so an instance of a class shows its
 * attributes in place of its __repr__, as in `Cart(items=[1], paid=False)`. NULL once python_spend() refuses. */
const char *python_repr(struct python *python, uint64_t object);
