/* The kernel writes a core before it prepares to restart a call. By then the error has replaced the number in v0, and
 * a flag the fourth argument in a3; the copies that the kernel keeps are not in the core. */
#include "arch/mips/mips.h"
#include "arch/syscall.h"

enum {
	O32_STACK_ARGUMENTS = 16, /* from sp to the fifth */
	ERROR_RESTART_PLAIN = 512,
};

/* All but the two sources and the function. In the enum, it would make the other members unsigned in C23. */
#define MOVE_MASK 0xfc00ffc0u

static const char names_o32[] =
#include "arch/mips/syscalls_o32.inc"
	;
static const char names_n32[] =
#include "arch/mips/syscalls_n32.inc"
	;
static const char names_n64[] =
#include "arch/mips/syscalls_n64.inc"
	;

static int64_t general(const struct process *process, const struct thread *thread, unsigned number)
{
	return syscall_register(process, thread, number + (process->machine->register_size == 4 ? O32_PADDING : 0));
}

/* The register that an addu, or or daddu copies to v0, or 0. */
static unsigned copied_to_v0(uint32_t word)
{
	unsigned function = bit_field(word, 5, 0), left = bit_field(word, 25, 21), right = bit_field(word, 20, 16);

	return (word & MOVE_MASK) == V0 << 11 && (function == 0x21 || function == 0x25 || function == 0x2d) &&
			       !(left && right)
		       ? left | right
		       : 0;
}

/* Old kernels restarted a call one instruction early, so by convention that one loads the number. */
static bool was_entered(struct process *process, const struct thread *thread, uint64_t pc, uint64_t *number,
			int64_t *result)
{
	uint64_t load, call;

	if (!memory_uint(process, pc - 4, 4, &call) || call != WORD_SYSCALL ||
	    !memory_uint(process, pc - 8, 4, &load) || general(process, thread, A3) != 1)
		return false;
	unsigned source = copied_to_v0((uint32_t)load);
	bool is_constant = load >> 16 == WORD_LOAD_V0 >> 16;
	*number = is_constant ? (uint16_t)load : (uint64_t)general(process, thread, source);
	*result = *result > 0 ? -*result : 0;
	return is_constant || register_set_has(&process->machine->preserved, source);
}

static void mend(struct process *process, const struct thread *thread, int64_t interruption, struct blocked_call *call)
{
	const char *name = syscall_name(process, call->number) ?: "";

	if (interruption) {
		call->args[3] = 0;
		/* A wait with a timeout is restarted in another way. */
		if (interruption != -ERROR_RESTART_PLAIN ||
		    (strcmp(name, "futex") != 0 && strcmp(name, "futex_time64") != 0))
			call->lost |= 1 << 3;
	}
	for (unsigned i = 4; i < SYSCALL_ABI_ARGUMENTS && process->machine->register_size == 4; i++)
		if (!memory_word(process, (uint32_t)general(process, thread, SP) + O32_STACK_ARGUMENTS + 4 * (i - 4),
				 &call->args[i]))
			call->lost |= (uint8_t)(1 << i);
}

#define CONVENTION(first, zero)                                                                         \
	.first_number = (first), .number = (zero) + V0, .result = (zero) + V0,                          \
	.args = {(zero) + A0, (zero) + A1, (zero) + A2, (zero) + A3, (zero) + A3 + 1, (zero) + A3 + 2}, \
	.instructions = {{"\x0c\x00\x00\x00", 4}, {"\x00\x00\x00\x0c", 4}}, .was_entered = was_entered, .mend = mend

const struct syscall_abi syscalls_mips_o32 = {SYSCALL_NAMES(names_o32), CONVENTION(4000, O32_PADDING)};
const struct syscall_abi syscalls_mips_n64 = {SYSCALL_NAMES(names_n64), CONVENTION(5000, 0)};
const struct syscall_abi syscalls_mips_n32 = {SYSCALL_NAMES(names_n32), CONVENTION(6000, 0)};
