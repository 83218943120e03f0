/* The walk of an IA-64 thread, one frame at a time. */
#pragma once

#include "arch/arch.h"

extern const struct stepper ia64_stepper;
