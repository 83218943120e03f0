/* The names that Rust's programs give their threads. The kernel has them too, but leaves them out of a core. */
#pragma once

#include "process/process.h"

/* The size of the program's thread-local storage if Rust built it, or else 0. */
uint64_t rust_storage_size(struct process *process);

/* By the thread pointer. NULL if the thread has no name, or if that is in doubt. */
const char *rust_thread_name(struct process *process, uint64_t pointer, uint64_t storage_size);
