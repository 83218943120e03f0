/* SIGBUS: there is a mapping, but the access could not be made. */
#pragma once

#include "cause/fault_state.h"

struct finding bus_error_judge(const struct fault *fault, uint64_t address);
