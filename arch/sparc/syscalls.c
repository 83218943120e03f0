/* The kernel writes a core before it prepares to restart a call. The error is then in o0, and the first argument in g6.
 */
#include "arch/sparc/sparc.h"
#include "process/process.h"

static const char names[] =
#include "arch/sparc/syscalls.inc"
	;

static bool was_entered(struct process *process, const struct thread *thread, uint64_t pc, uint64_t *number,
			int64_t *result)
{
	const uint64_t trap = 0x91d0206d, carry = UINT64_C(1) << 36;
	uint64_t word;

	*number = (uint64_t)syscall_register(process, thread, G1);
	*result = *result > 0 && (uint64_t)syscall_register(process, thread, TSTATE) & carry ? -*result : 0;
	return memory_uint(process, pc - 4, 4, &word) && word == trap;
}

const struct syscall_abi syscalls_sparc64 = {
	SYSCALL_NAMES(names),
	.number = G1,
	.result = O0,
	.args = {O0, O0 + 1, O0 + 2, O0 + 3, O0 + 4, O5},
	.first_saved = G6,
	.instructions = {{"\x91\xd0\x20\x6d", 4}}, /* ta 0x6d */
	.was_entered = was_entered,
};
