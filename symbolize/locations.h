/* Files, lines and inlined calls from DWARF. */
#pragma once

#include "symbolize/symbolize.h"

/* Replaces the one location that each place has by its symbol with those that DWARF gives, if any.
 * The places are one module's, and sorted. */
void locations_add(struct core *core, struct place *places, size_t count);
