/* The two forms in which Linux records an interrupted frame: a thread's notes, and a sigcontext. */
#pragma once

#include "arch/ia64/frame.h"

/* The words of pr_reg, behind r0 to r31. */
enum {
	IA64_WORD_NAT = 32,
	IA64_WORD_PR,
	IA64_WORD_B0,
	IA64_WORD_IP = IA64_WORD_B0 + 8,
	IA64_WORD_CFM,
	IA64_WORD_PSR,
	IA64_WORD_RSC,
	IA64_WORD_BSP,
	IA64_WORD_BSPSTORE,
	IA64_WORD_RNAT,
	IA64_WORD_CCV,
	IA64_WORD_UNAT,
	IA64_WORD_FPSR,
	IA64_WORD_PFS,
	IA64_WORD_LC,
	IA64_WORD_EC,
};

/* Fills a zeroed frame with the thread's innermost. False if the note ends before all that a walk needs. */
bool ia64_context_of_thread(struct process *process, const struct thread *thread, struct ia64_frame *frame);

/* Whether the state is that of the kernel's signal trampoline. */
bool ia64_context_is_signal(const struct ia64_state *state);

/* Turns the trampoline's frame into the one that the signal interrupted. Returns NULL, or why that cannot be done. */
const char *ia64_context_of_signal(struct process *process, const struct ia64_state *state, struct ia64_frame *frame);
