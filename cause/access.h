/* SIGSEGV and SIGBUS from an instruction that touched memory. */
#pragma once

#include "cause/fault_state.h"

struct finding access_judge(const struct fault *fault);
