#pragma once

#include "report/build/builder.h"

/* Gives the report its heap, from the first runtime that knows the allocator. */
void heap_add(struct builder *builder);
