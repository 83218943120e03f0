/* ZGC moves objects while the program runs, and mends each pointer only when it is next used. Until then the pointer's
 * color marks it as stale, and other objects may have taken the place that it points to. */
#pragma once

#include "runtime/hotspot/vm.h"

struct zgc *zgc_open(struct vm *vm, bool generational);

/* Where the object is now, or 0 if that is not known. */
uint64_t zgc_resolve(const struct zgc *zgc, uint64_t pointer);
