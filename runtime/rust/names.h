/* The names that Rust's programs give their threads. The kernel has them too, but leaves them out of a core. */
#pragma once

#include "process/process.h"

/* The size of the program's thread-local storage if Rust built it, or else 0. */
uint64_t rust_storage_size(struct process *process);

/* NULL if the thread has none, or if that is in doubt. */
const char *rust_thread_name(struct process *process, const struct thread *thread, uint64_t storage_size);
