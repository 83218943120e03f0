/* From what a processor records of a fault to the signal that the kernel made of it. For trampoline.fault. */
#pragma once

#include "core/core.h"

/* Linux's numbers, which are the same on all architectures here, whatever the host's are. */
enum {
	FAULT_SIGILL = 4,
	FAULT_SIGTRAP = 5,
	FAULT_SIGBUS = 7,
	FAULT_SIGFPE = 8,
	FAULT_SIGSEGV = 11,

	FAULT_ILL_ILLOPC = 1,
	FAULT_ILL_ILLOPN = 2,
	FAULT_TRAP_BRKPT = 1,
	FAULT_BUS_ADRALN = 1,
	FAULT_BUS_ADRERR = 2,
	FAULT_FPE_INTDIV = 1,
	FAULT_SEGV_MAPERR = 1,
	FAULT_SEGV_ACCERR = 2,
	FAULT_SI_KERNEL = 0x80,
};

/* Fills in the signal, and returns true. */
bool fault_is(struct signal_info *signal, int32_t number, int32_t code, uint64_t address);

/* A page fault of an access that needs PF_R, PF_W or PF_X. False if the memory map allows the access: then the fault
 * was dealt with, and the signal is another. */
bool fault_of_access(struct core *core, uint64_t address, uint32_t access, struct signal_info *signal);
