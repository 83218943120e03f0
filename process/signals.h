/* Signals and their codes by the numbers that most of Linux has in common. A machine's own numbers are turned into
 * these as they are read, and back where one is shown or written. The host's numbers may differ from both. */
#pragma once

#include "process/signal_abi.h"
#include "process/state.h"

enum {
	CODE_USER = 0,
	CODE_QUEUE = -1,
	CODE_TIMER = -2,
	CODE_MESGQ = -3,
	CODE_ASYNCIO = -4,
	CODE_TKILL = -6,
	CODE_KERNEL = 128,
	CODE_ILL_ILLOPC = 1,
	CODE_ILL_ILLOPN = 2,
	CODE_ILL_PRVOPC = 5,
	CODE_TRAP_BRKPT = 1,
	CODE_SEGV_MAPERR = 1,
	CODE_SEGV_ACCERR = 2,
	CODE_SEGV_BNDERR = 3,
	CODE_SEGV_PKUERR = 4,
	CODE_SEGV_ADIDERR = 6,
	CODE_SEGV_ADIPERR = 7,
	CODE_SEGV_MTEAERR = 8,
	CODE_SEGV_MTESERR = 9,
	CODE_SEGV_CPERR = 10,
	CODE_BUS_ADRALN = 1,
	CODE_BUS_ADRERR = 2,
	CODE_BUS_MCEERR_AR = 4,
	CODE_BUS_MCEERR_AO = 5,
	CODE_FPE_INTDIV = 1,
	CODE_FPE_INTOVF = 2,
	CODE_FPE_FLTDIV = 3,
	CODE_FPE_FLTOVF = 4,
	CODE_FPE_FLTUND = 5,
	CODE_FPE_FLTRES = 6,
	CODE_FPE_FLTINV = 7,
	CODE_SYS_SECCOMP = 1,
	CODE_SYS_USER_DISPATCH = 2,
};

/* From the number that the process uses to the common one, and back. */
int32_t signals_common_number(const struct process *process, int32_t own);
int32_t signals_own_number(const struct process *process, int32_t common);

/* The si_code that the process saw. */
int32_t signals_own_code(const struct process *process, int32_t common);

/* Offsets in a siginfo_t. */
size_t signals_code_at(const struct process *process);
size_t signals_errno_at(const struct process *process);

/* "SIGSEGV"; for a number without a name, "SIG34". */
const char *signals_name(struct arena *arena, int32_t number);

/* "SEGV_MAPERR", or NULL. */
const char *signals_code_name(const struct signal_info *signal);

/* A code means something else with each signal. */
static inline bool signals_has_code(const struct signal_info *signal, int32_t number, int32_t code)
{
	return signal->number == number && signal->detailed && signal->code == code;
}

/* Whether an instruction can raise the signal. */
bool signals_can_be_fault(int32_t number);

/* Whether one did. */
bool signals_is_fault(const struct signal_info *signal);

/* Whether a process sent it, so that the sender is known. */
bool signals_was_sent(const struct signal_info *signal);

/* Of a SIGSYS: whether the call has its number from the process's own architecture, and not from its 32-bit kin. */
bool signals_call_is_native(const struct signal_info *signal, const struct process *process);

/* Whether it ends a process with a core. */
bool signals_dumps_core(int32_t number);

/* Parses a siginfo_t. False if the bytes are too few. */
bool signals_parse(struct bytes bytes, const struct process *process, struct signal_info *signal);
