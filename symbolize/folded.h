/* Code that several functions share, since the linker or the compiler found them equal. Only a caller tells which ran.
 */
#pragma once

#include "symbolize/place.h"

/* For a place with a twin. If DWARF says that the call before the return address is of another of the functions there
 * than the one that `place` names, gives a place for that one, which has no line. Gives `place` itself if the call is
 * of that one, and NULL if nothing tells. */
const struct place *folded_called(struct process *process, const struct place *place, uint64_t return_address);
