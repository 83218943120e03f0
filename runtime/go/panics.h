/* The words that a Go program died with, from the data that the runtime printed them from. */
#pragma once

#include "runtime/go/layout.h"

/* The value of the goroutine's latest panic, and behind it those that it interrupted. NULL if none can be read. */
const char *go_panic_text(struct go *go, uint64_t g);

/* The argument of runtime.throw or runtime.fatal, whose frame lies between the addresses. NULL if it is not there. */
const char *go_fatal_text(const struct go *go, uint64_t sp, uint64_t caller_sp);
