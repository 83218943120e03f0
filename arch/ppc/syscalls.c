#include "arch/syscall_abi.h"

/* Words of pr_reg. */
enum {
	ORIG_R3 = 34,
	CONDITIONS = 38,
	TRAP = 40
};

enum {
	TRAP_FLAGS = 0xf,
	TRAP_SC = 0xc00,
	TRAP_SCV = 0x3000,
	SUMMARY_OVERFLOW = 0x10000000
};

static const char names_64[] =
#include "arch/ppc/syscalls_64.inc"
	;
static const char names_32[] =
#include "arch/ppc/syscalls_32.inc"
	;

/* The number is still in r0. A failure of sc is a positive errno and a flag, and one of scv is negative. */
static bool was_entered(struct process *process, const struct thread *thread, uint64_t pc,
			uint64_t *number, /* NOLINT(readability-non-const-parameter) */
			int64_t *result)
{
	int64_t trap = syscall_register(process, thread, TRAP) & ~(int64_t)TRAP_FLAGS;

	(void)pc, (void)number;
	if (trap == TRAP_SC)
		*result =
			syscall_register(process, thread, CONDITIONS) & SUMMARY_OVERFLOW && *result > 0 ? -*result : 0;
	return trap == TRAP_SC || trap == TRAP_SCV;
}

#define CONVENTION \
	.number = 0, .result = 3, .args = {3, 4, 5, 6, 7, 8}, .first_saved = ORIG_R3, .was_entered = was_entered

const struct syscall_abi syscalls_ppc64 = {SYSCALL_NAMES(names_64), CONVENTION};
const struct syscall_abi syscalls_ppc = {SYSCALL_NAMES(names_32), CONVENTION};
