/* The pass behind --args and --locals. */
#pragma once

#include "report/build/builder.h"

/* Gives each of the thread's frames its variables. Call it once the frames are trimmed and folded. */
void variables_add(struct builder *builder, struct task *task);
