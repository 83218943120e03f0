#include "process/signals.h"

#include "process/machine.h"
#include "process/machines.h"

enum {
	MAX_CODES = 15
};

static const char *const names[] = {
	NULL,        "SIGHUP",  "SIGINT",    "SIGQUIT", "SIGILL",   "SIGTRAP", "SIGABRT", "SIGBUS",
	"SIGFPE",    "SIGKILL", "SIGUSR1",   "SIGSEGV", "SIGUSR2",  "SIGPIPE", "SIGALRM", "SIGTERM",
	"SIGSTKFLT", "SIGCHLD", "SIGCONT",   "SIGSTOP", "SIGTSTP",  "SIGTTIN", "SIGTTOU", "SIGURG",
	"SIGXCPU",   "SIGXFSZ", "SIGVTALRM", "SIGPROF", "SIGWINCH", "SIGIO",   "SIGPWR",  "SIGSYS",
};

/* From 1 up. */
static const char *const fault_codes[][MAX_CODES] = {
	[SIGNAL_ILL] = {"ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC", "ILL_PRVREG",
			"ILL_COPROC", "ILL_BADSTK", "ILL_BADIADDR"},
	[SIGNAL_TRAP] = {"TRAP_BRKPT", "TRAP_TRACE", "TRAP_BRANCH", "TRAP_HWBKPT", "TRAP_UNK", "TRAP_PERF"},
	[SIGNAL_BUS] = {"BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR", "BUS_MCEERR_AO"},
	[SIGNAL_FPE] = {"FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND", "FPE_FLTRES",
			"FPE_FLTINV", "FPE_FLTSUB", [13] = "FPE_FLTUNK", "FPE_CONDTRAP"},
	[SIGNAL_SEGV] = {"SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR", "SEGV_PKUERR", "SEGV_ACCADI", "SEGV_ADIDERR",
			 "SEGV_ADIPERR", "SEGV_MTEAERR", "SEGV_MTESERR", "SEGV_CPERR"},
};

/* From 0 down. */
static const char *const sender_codes[] = {"SI_USER",    "SI_QUEUE", "SI_TIMER", "SI_MESGQ",
					   "SI_ASYNCIO", "SI_SIGIO", "SI_TKILL"};

static const struct signal_abi *abi_of(const struct process *process)
{
	static const struct signal_abi common;
	const struct other_machine *other = machines_other(process);

	return (process->machine ? process->machine->signals : other ? other->signals : NULL) ?: &common;
}

int32_t signals_common_number(const struct process *process, int32_t own)
{
	return own > 0 && own < SIGNAL_FIRST_REALTIME ? abi_of(process)->common[own] ?: own : own;
}

int32_t signals_own_number(const struct process *process, int32_t common)
{
	for (int32_t own = 1; own < SIGNAL_FIRST_REALTIME; own++)
		if (signals_common_number(process, own) == common)
			return own;
	return common;
}

static bool is_renumbered(const struct process *process, int32_t code)
{
	return code <= CODE_TIMER && code >= CODE_ASYNCIO && abi_of(process)->irix_siginfo;
}

static int32_t common_code(const struct process *process, int32_t own)
{
	return !is_renumbered(process, own) ? own : own == CODE_TIMER ? CODE_ASYNCIO : own + 1;
}

int32_t signals_own_code(const struct process *process, int32_t common)
{
	return !is_renumbered(process, common) ? common : common == CODE_ASYNCIO ? CODE_TIMER : common - 1;
}

size_t signals_code_at(const struct process *process)
{
	return abi_of(process)->irix_siginfo ? 4 : 8;
}

size_t signals_errno_at(const struct process *process)
{
	return abi_of(process)->irix_siginfo ? 8 : 4;
}

const char *signals_name(struct arena *arena, int32_t number)
{
	if (number == SIGNAL_EMT)
		return "SIGEMT";
	return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : arena_printf(arena, "SIG%d", number);
}

const char *signals_code_name(const struct signal_info *signal)
{
	if (!signal->detailed)
		return NULL;
	if (signal->code == CODE_KERNEL)
		return "SI_KERNEL";
	if (signal->code <= 0)
		return signal->code > -(int)COUNT_OF(sender_codes) ? sender_codes[-signal->code] : NULL;
	if (signals_has_code(signal, SIGNAL_SYS, CODE_SYS_SECCOMP))
		return "SYS_SECCOMP";
	if (signals_has_code(signal, SIGNAL_SYS, CODE_SYS_USER_DISPATCH))
		return "SYS_USER_DISPATCH";
	return signals_can_be_fault(signal->number) && signal->code <= MAX_CODES
		       ? fault_codes[signal->number][signal->code - 1]
		       : NULL;
}

bool signals_can_be_fault(int32_t number)
{
	return number > 0 && (size_t)number < COUNT_OF(fault_codes) && fault_codes[number][0];
}

bool signals_is_fault(const struct signal_info *signal)
{
	return signals_can_be_fault(signal->number) && signal->detailed && signal->code > 0;
}

bool signals_was_sent(const struct signal_info *signal)
{
	return signal->detailed &&
	       (signal->code == CODE_USER || signal->code == CODE_QUEUE || signal->code == CODE_TKILL);
}

bool signals_call_is_native(const struct signal_info *signal, const struct process *process)
{
	/* An AUDIT_ARCH is the ELF machine, with the highest bit set for 64-bit registers. */
	return process->machine && (uint16_t)signal->call_convention == process->machine->elf_machine &&
	       signal->call_convention >> 31 == (process->machine->register_size == 8);
}

bool signals_dumps_core(int32_t number)
{
	return signals_can_be_fault(number) || number == SIGNAL_QUIT || number == SIGNAL_ABRT ||
	       number == SIGNAL_XCPU || number == SIGNAL_XFSZ || number == SIGNAL_SYS || number == SIGNAL_EMT;
}

bool signals_parse(struct bytes bytes, const struct process *process, struct signal_info *signal)
{
	struct reader reader = reader_of(bytes, process->encoding);
	struct signal_info found = {.number = signals_common_number(process, (int32_t)reader_u32(&reader)),
				    .detailed = true};

	reader_seek(&reader, signals_code_at(process));
	found.code = common_code(process, (int32_t)reader_u32(&reader));
	reader_seek(&reader, process->encoding.word == 8 ? 16 : 12);
	struct reader sender = reader;
	found.address = reader_word(&reader);
	found.system_call = (int32_t)reader_u32(&reader);
	found.call_convention = reader_u32(&reader);
	found.sender_pid = (int32_t)reader_u32(&sender);
	found.sender_uid = reader_u32(&sender);
	if (sender.failed)
		return false;
	*signal = found;
	return true;
}
