/* From what a processor records of a fault to the signal that the kernel made of it. For trampoline.fault. */
#pragma once

#include "process/process.h"
#include "process/signals.h"

/* Fills in the signal, and returns true. */
bool fault_is(struct signal_info *signal, int32_t number, int32_t code, uint64_t address);

/* A page fault of an access that needs PF_R, PF_W or PF_X. False if the memory map allows the access: then the fault
 * was dealt with, and the signal is another. */
bool fault_of_access(struct process *process, uint64_t address, uint32_t access, struct signal_info *signal);
