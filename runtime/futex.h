/* A thread's wait in the futex system call, which every kind of lock ends in. */
#pragma once

#include "runtime/task.h"

enum {
	FUTEX_MAX_TID = 1 << 22, /* the kernel's limit */
};

/* A word that names its owner, as robust and priority-inheriting locks have it. */
static const uint32_t futex_has_waiters = 0x80000000u, futex_tid_bits = 0x3fffffffu;

enum futex_operation {
	FUTEX_OPERATION_WAIT,
	FUTEX_OPERATION_WAIT_BITSET, /* the same, with a time limit that is absolute */
	FUTEX_OPERATION_LOCK_PI,
};

struct futex_wait {
	uint64_t address;
	uint32_t expected; /* it sleeps unless the word differs from this */
	enum futex_operation operation;
	bool shared; /* other processes may use the word */
	bool timed;
};

/* False unless the thread's system call is such a wait. */
bool futex_wait_of(const struct task *task, struct futex_wait *futex);

/* A function that waits, and the kind of wait. A list ends with NULL. */
struct waiting_function {
	const char *name; /* any part of its name */
	const char *kind;
};

/* The kind that the outermost of the thread's first frames in the list has, or NULL. Only frames with one of `roles`
 * count, unless that is 0. */
const char *futex_kind_by_frames(struct process *process, const struct task *task, const struct waiting_function *known,
				 unsigned roles);

/* The 32-bit words from an address on. False unless all are there. */
bool futex_read_words(struct process *process, uint64_t address, uint32_t *words, size_t count);
