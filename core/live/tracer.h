/* Stops the threads of a live process, and lets them go on.
 *
 * A thread of ours does the tracing and ends with it. The kernel then lets go of whatever it could not: a thread that
 * never stopped, or all of them if corewalk is killed. No stop is ever collected, so a signal that a thread was about
 * to take is still pending then. */
#pragma once

#include "process/process.h"

struct traced_note {
	uint32_t type;
	struct bytes data;
};

struct traced_thread {
	int32_t tid;
	enum {
		TRACED_RUNNING, /* it did not stop in time */
		TRACED_STOPPED,
		TRACED_GONE,
	} state;
	int signal; /* that it was about to take, or 0 */
	VEC(struct traced_note) notes;
};

struct traced_threads {
	struct traced_thread *at;
	size_t count, room;
};

/* Reads the notes that the machine lists; that may be NULL. Returns NULL after an error, with nothing stopped. */
struct tracer *tracer_stop(struct arena *arena, int32_t pid, const struct machine *machine, struct error *error);

/* They live as long as the arena. */
const struct traced_threads *tracer_threads(const struct tracer *tracer);

/* Freeing the arena does this too. */
void tracer_release(struct tracer *tracer);
