/* The pass behind --source. */
#pragma once

#include "report/build/builder.h"

/* Adds the lines around the blamed frame's to the report, or those of the first frame beyond it whose source is found,
 * or a warning that says why not. */
void source_add(struct builder *builder);

/* The same for the origin alone, and without a warning. */
void source_add_origin(struct builder *builder);
