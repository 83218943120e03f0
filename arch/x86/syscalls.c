#include "arch/syscall_abi.h"

/* Words of pr_reg. */
enum {
	R10 = 7,
	R9,
	R8,
	RAX,
	RDX = 12,
	RSI,
	RDI,
	ORIG_RAX
};
enum {
	EBX,
	ECX,
	EDX,
	ESI,
	EDI,
	EBP,
	EAX,
	ORIG_EAX = 11
};

static const char names_64[] =
#include "arch/x86/syscalls_64.inc"
	;
static const char names_x32[] =
#include "arch/x86/syscalls_x32.inc"
	;
static const char names_32[] =
#include "arch/x86/syscalls_32.inc"
	;

/* After an interrupt or a fault, the saved number is negative. */
static bool was_entered(struct process *process, const struct thread *thread, uint64_t pc, uint64_t *number,
			int64_t *result) /* NOLINT(readability-non-const-parameter) */
{
	int64_t saved = syscall_register(process, thread, process->machine->register_size == 8 ? ORIG_RAX : ORIG_EAX);

	(void)pc, (void)result;
	*number = (uint64_t)saved;
	return saved >= 0;
}

#define CONVENTION_64                                                                                          \
	.number = RAX, .result = RAX, .args = {RDI, RSI, RDX, R10, R8, R9}, .instructions = {{"\x0f\x05", 2}}, \
	.was_entered = was_entered

const struct syscall_abi syscalls_x86_64 = {SYSCALL_NAMES(names_64), CONVENTION_64};
const struct syscall_abi syscalls_x32 = {SYSCALL_NAMES(names_x32), .number_flag = 0x40000000, CONVENTION_64};

/* However the vDSO entered, the kernel presents the call as made by int $0x80. */
const struct syscall_abi syscalls_i386 = {
	SYSCALL_NAMES(names_32),
	.number = EAX,
	.result = EAX,
	.args = {EBX, ECX, EDX, ESI, EDI, EBP},
	.instructions = {{"\xcd\x80", 2}},
	.was_entered = was_entered,
};
