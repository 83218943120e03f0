/* What each of glibc's locks looks like while a thread waits for it. They have had these layouts since 2.25. */
#pragma once

#include "runtime/futex.h"

/* A lock that fits a wait. */
struct glibc_lock {
	const char *kind;
	uint64_t address;
	uint32_t owner; /* as the lock has it, or 0 */
	const char *remark;
	bool shared; /* its owner may be in another process */
};

struct glibc_shape {
	const char *kind;
	bool (*fits)(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock);
	bool weak;        /* much else fits, so the wait must be known to be the C library's */
	bool uses_bitset; /* before 2.33 it did so only with a time limit */
};

/* The most distinctive first. The list ends with a NULL kind. */
extern const struct glibc_shape glibc_shapes[];

/* The owner of the priority-inheriting mutex at the address, or 0 if there is no such thing. */
uint32_t glibc_inheriting_owner(struct process *process, uint64_t address, bool *has_waiters);
