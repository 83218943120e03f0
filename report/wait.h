/* The part of a report that says what a thread is blocked in, and who it waits for. */
#pragma once

#include "base/arena.h"

enum {
	SYSCALL_ARGUMENTS = 6
};

struct report_syscall {
	const char *name; /* NULL for a number that our tables lack */
	uint32_t number;
	uint8_t count; /* of the arguments that it takes; all, if that is not known */
	uint8_t known; /* a bit for each: a kernel may put the result where the first one was */
	uint64_t args[SYSCALL_ARGUMENTS];
};

struct wait {
	/* A noun that fits "waits for the ...": mutex, rwlock, condition, semaphore, barrier, once, futex, monitor,
	 * channel. "join" and "gil" have wordings of their own. */
	const char *kind;
	uint64_t address;   /* of the lock, or 0 */
	const char *name;   /* of its variable, or NULL */
	int32_t owner;      /* the thread that holds it or is joined, or 0 */
	const char *remark; /* what else there is to say, such as "held by goroutine 7"; or NULL */
	bool timed;         /* the wait ends by itself, and so is no part of a deadlock */

	/* From the graph of all waits. */
	bool owner_exited;
	bool deadlocked;         /* the waiter is on a cycle */
	const char *owner_place; /* "in read, from slow_holder", or NULL */
};

/* What follows "waits": "for the mutex queue_lock, held by 4244 (in read, from slow_holder)". It is not escaped. */
const char *wait_phrase(struct arena *arena, const struct wait *wait, int32_t waiter);
