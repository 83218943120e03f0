/* How an architecture makes system calls. syscall.h reads them by this.
 *
 * To add an architecture: write its names with scripts/make-syscall-names, define a `struct syscall_abi` in a
 * syscalls.c of its folder, declare that below, and point to it from its `struct arch`. */
#pragma once

#include "process/thread.h"

enum {
	SYSCALL_ABI_ARGUMENTS = 6
};

struct blocked_call;

/* An instruction that enters the kernel. */
struct syscall_instruction {
	const char *code; /* NULL ends the list */
	uint8_t size;
};

/* Registers are given as indices of the words of pr_reg. */
struct syscall_abi {
	const char *names; /* by number, each with its NUL */
	size_t names_size;
	uint32_t number_flag;  /* a bit that the numbers have besides */
	uint32_t first_number; /* what they count from */

	uint8_t number, result, args[SYSCALL_ABI_ARGUMENTS];
	uint8_t first_saved; /* optional: where the first argument stays when the result takes its register */

	/* A kernel that is about to restart a call has put the pc back on one of these, and the registers as they were.
	 * Most do so before they write a core. */
	struct syscall_instruction instructions[4];

	/* For a kernel that records how it was entered: false unless by a system call. `*result` comes as the register
	 * has it, and must be left as a negative errno for a failure. Without this function, a thread that stands
	 * behind one of the instructions is taken to have run it. */
	bool (*was_entered)(struct process *process, const struct thread *thread, uint64_t pc, uint64_t *number,
			    int64_t *result);

	/* Optional: corrects the arguments that are not in their registers. `interruption` is the result, or 0 for a
	 * call that is about to be made. */
	void (*mend)(struct process *process, const struct thread *thread, int64_t interruption,
		     struct blocked_call *call);
};

extern const struct syscall_abi syscalls_x86_64, syscalls_x32, syscalls_i386, syscalls_aarch64, syscalls_arm,
	syscalls_riscv64, syscalls_ppc64, syscalls_ppc, syscalls_s390x, syscalls_s390;

/* For an initializer. */
#define SYSCALL_NAMES(table) .names = (table), .names_size = sizeof(table)

/* A word of pr_reg with its sign, or 0 if the note is too short. */
static inline int64_t syscall_register(const struct process *process, const struct thread *thread, unsigned index)
{
	size_t size = process->machine->register_size;
	struct bytes word = bytes_slice(thread->general, (uint64_t)index * size, size);
	uint64_t value = word.size == size ? decode_uint(word.data, size, process->encoding.big_endian) : 0;

	return size == 4 ? (int32_t)value : (int64_t)value;
}
