/* The last resort, to get past a frame that is smashed or that nothing describes: a search of the stack for a return
 * address. docs/unwinding.md gives the tests that it must pass, and why. */
#pragma once

#include "unwind/cursor.h"

/* Sets `found` to the innermost frame beyond `last` that can be believed. */
bool scan_stack(struct walker *walker, const struct cursor *last, struct cursor *found);
