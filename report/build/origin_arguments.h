/* The arguments of the origin's frame alone. */
#pragma once

#include "report/build/builder.h"

/* Call it once the task's frames are trimmed and folded. */
void origin_arguments_add(struct builder *builder, struct task *task);
