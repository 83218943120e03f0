/* What i386, x86_64 and x32 have in common. */
#pragma once

#include "arch/arch.h"

/* Without Zydis there is no analysis of x86 code. See mk/libraries.mk. */
#ifdef WITHOUT_ZYDIS
#define X86_DECODER_IF_BUILT(decoder) NULL
#else
#define X86_DECODER_IF_BUILT(decoder) (&(decoder))
#endif

/* The fields of a sigcontext that describe an exception. */
struct x86_trap {
	uint64_t number, error;
	uint64_t address; /* cr2 */
	uint64_t pc;
};

bool x86_fault(struct process *process, const struct x86_trap *trap, struct signal_info *signal);

uint64_t x86_plt_slot(const struct image *image, const struct section *plt, uint64_t address);
