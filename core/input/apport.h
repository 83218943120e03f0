/* Apport's reports: lines of `Key: value`, among them the compressed core in base64. */
#pragma once

#include "core/input/flow.h"

/* The flow of the CoreDump field, or NULL unless `start`, which was peeked from the flow, begins a report.
 * Sets `executable` if a field before the core names it. */
struct flow *apport_open(struct arena *arena, struct flow *text, struct bytes start, const char **executable);
