/* Files, lines and inlined calls from DWARF. */
#pragma once

#include "symbolize/symbolize.h"

/* Replaces the one location of a place that its symbol gave with those that DWARF gives, if any. */
void locations_add(struct core *core, struct place *place);
