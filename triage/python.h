/* Python's frames among the native ones. */
#pragma once

#include "triage/builder.h"

/* In each wanted subject's report, puts the frames that a call of CPython's evaluation loop runs before that call. */
void python_add_frames(struct builder *builder);
