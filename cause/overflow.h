/* A stack that has run out. */
#pragma once

#include "cause/fault_state.h"

/* Whether an access that faulted at the address was meant for the thread's stack. If so, it sets the finding. */
bool overflow_judge(const struct fault *fault, uint64_t address, struct finding *finding);
