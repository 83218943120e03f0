/* Translations: how optimized code says which frames of the interpreter one of its own stands for. */
#pragma once

#include "runtime/v8/engine.h"

struct v8_translated {
	int64_t offset, literal; /* in the bytecode; and the function's place among the code's literals */
	bool is_built_in;
};

/* Reads the JavaScript frames of the one at `start`, outermost first. Returns how many, or 0 if it is malformed. */
size_t v8_translation_read(const struct v8_layout *layout, struct bytes all, uint64_t start,
			   struct v8_translated frames[MANAGED_MAX_INLINED]);
