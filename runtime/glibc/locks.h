/* The pthread mutexes that threads wait for. */
#pragma once

#include "runtime/runtime.h"

/* For runtime.waits_for. */
bool glibc_waits_for(void *process, const struct task *task, struct wait *wait);
