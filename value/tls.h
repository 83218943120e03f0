/* Thread-local variables. */
#pragma once

#include "process/process.h"

/* Finds where a thread has a module's block of them. Returns why it cannot, or NULL. The thread may be NULL. */
const char *tls_block(struct process *process, const struct thread *thread, struct module *module, uint64_t *block);
