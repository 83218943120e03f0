/* Files, lines and inlined calls from DWARF. */
#pragma once

#include "symbolize/place.h"

/* Replaces the one location that each place has by its symbol with those that DWARF gives, if any.
 * The places are one module's, and sorted. */
void locations_add(struct process *process, struct place *places, size_t count);

/* Says which places locations_add() is about to get, of all modules, so that a second thread can take a share. */
void locations_expect(struct process *process, const struct place *places, size_t count);
