/* One short name for one bug. docs/causes.md defines it: a change to what goes into it needs a new version. */
#pragma once

#include "cause/inquiry.h"

/* Sets the crash's signature from its kind and message, and from the culprit's frames from `first` on. */
void signature_set(struct inquiry *inquiry, size_t first);
