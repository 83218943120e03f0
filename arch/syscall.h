/* The system call that a thread is blocked in, and the names of system calls. */
#pragma once

#include "arch/syscall_abi.h"
#include "process/process.h"

struct blocked_call {
	uint32_t number;
	uint64_t args[SYSCALL_ABI_ARGUMENTS];
	uint8_t lost; /* a bit for each argument that is not known, as when the result has its register */
};

/* The name of a system call of the process's architecture, or NULL. */
const char *syscall_name(const struct process *process, uint64_t number);

/* How many arguments the call takes: all six, unless it is one that is known to block. The name may be NULL. */
unsigned syscall_argument_count(const char *name);

/* False unless the thread's call was interrupted or is about to be made. One that has returned does not count. */
bool syscall_of_thread(struct process *process, const struct thread *thread, const struct registers *registers,
		       struct blocked_call *call);
