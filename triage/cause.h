/* Why the process died. */
#pragma once

#include "triage/builder.h"

/* Whether the core was taken from a process that lived on. */
bool cause_is_snapshot(const struct core *core);

/* Fills in the report's crash and deadlocks. The subjects' frames must still be whole. */
void cause_find(struct builder *builder);
