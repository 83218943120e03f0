/* The pass behind --args and --locals. */
#pragma once

#include "report/build/builder.h"

/* Gives each of the thread's frames its variables. Call it once the frames are trimmed and folded. */
void variables_add(struct builder *builder, struct task *task);

/* The task's frames, for the reader of values. */
const struct activations *variables_stack(struct builder *builder, const struct task *task);

/* 0 for a function's own site, 1 for that of a call that is inlined into it, and so on. */
size_t variables_inline_depth(const struct report_site *site);
