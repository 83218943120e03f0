/* The fault behind a signal frame without a siginfo, from the instruction that it interrupted. */
#pragma once

#include "arch/fault.h"

/* For trampoline.fault. */
bool s390_fault(struct process *process, uint64_t context, struct signal_info *signal);
