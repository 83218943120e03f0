/* The pass behind --source. */
#pragma once

#include "report/build/builder.h"

/* Adds the lines around the blamed frame's to the report, or a warning that says why not. */
void source_add(struct builder *builder);
