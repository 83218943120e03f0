/* The tasks of all runtimes, with equal stacks shared. */
#pragma once

#include "report/build/builder.h"

/* Gives the report its tasks. The threads must be named, and not yet cut or folded. */
void tasks_add(struct builder *builder);
