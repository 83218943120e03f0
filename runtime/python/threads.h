/* CPython's interpreters, and the state that each has for every thread that it runs on. */
#pragma once

#include "runtime/python/frames.h"

struct python_interpreter {
	uint64_t address, id;
	uint64_t gil;
	bool names_read;
	struct map names; /* threading.Thread objects, by their `ident` */
};

struct python_step {
	struct python_frame frame;
	uint64_t call;  /* from 3.11 on, an address on the machine's stack in the call of the loop that runs it; or 0 */
	bool is_parked; /* before 3.11: a generator that passes an exception on, without a call of the loop of its own
			 */
};

struct python_thread {
	uint64_t address;
	struct python_interpreter *interpreter;
	uint64_t ident;                /* the pthread_t */
	int32_t tid;                   /* 0 if not known */
	VEC(struct python_step) steps; /* innermost first */
	bool is_claimed;               /* by a thread of the process, whose ID it then has */
};

struct python_call {
	uint64_t address; /* on the machine's stack */
	struct python_thread *thread;
};

struct python_threads {
	VEC(struct python_interpreter *) interpreters; /* the newest first, and last the main one */
	VEC(struct python_thread *) all;               /* in that order */
	VEC(struct python_call) calls;                 /* by address; from 3.10 on */
	struct map by_address;
	struct map by_tid; /* to a struct python_thread_list */
};

struct python_thread_list {
	struct python_thread **at;
	size_t count, room;
};

/* Reads every thread's frames. Damage ends a list, with a warning. */
struct python_threads *python_threads_read(struct python *python);

/* An entry of the interpreter's sys.modules, or 0. */
uint64_t python_module(struct python *python, const struct python_interpreter *interpreter, const char *name);

/* The name that the module `threading` has for the thread, or NULL. */
const char *python_thread_name(struct python *python, const struct python_thread *thread);

/* The thread that holds the interpreter's GIL, or NULL. */
const struct python_thread *python_gil_holder(struct python *python, const struct python_threads *threads,
					      const struct python_interpreter *interpreter);

/* Whether a thread that sleeps on the futex at this address waits for that GIL. */
bool python_gil_has_futex(const struct python *python, const struct python_interpreter *interpreter, uint64_t futex);
