/* The registers of a process's threads. */
#pragma once

#include "process/machine.h"

/* Reads the start of the thread's note of this type into the buffer. Gives no bytes if it has none. */
struct bytes thread_note(const struct process *process, const struct thread *thread, uint32_t type, uint8_t *buffer,
			 size_t size);

/* The registers of the thread's innermost frame; `for_values` adds those that only variables live in.
 * False if the note is too short to hold the pc. Needs core->machine. */
bool thread_registers(const struct process *process, const struct thread *thread, bool for_values,
		      struct registers *registers);

/* The address of the thread's control block, around which its TLS and the C library's descriptor lie; or 0. */
uint64_t thread_pointer(const struct process *process, const struct thread *thread);
