/* The fingerprint: one value for the crashes of one bug, by the program's own code. docs/causes.md defines it. */
#pragma once

#include "cause/inquiry.h"

/* Needs the rest of the crash, with its signature. `first` is the index of the culprit's native frame to begin at. */
void fingerprint_set(struct inquiry *inquiry, size_t first);
