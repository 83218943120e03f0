/* A second thread that indexes the functions of units which are about to be looked into, from the last to the first.
 * It reads through units and files of its own, and shares only the sections' bytes. The answers are the same without
 * it. */
#pragma once

#include "symbolize/dwarf/file.h"

#include <pthread.h>
#include <stdatomic.h>

/* All zeros is one without units. It must live as long as the files' arena. */
struct index_ahead {
	VEC(struct index_job *) jobs;
	struct arena arena, scratch; /* the thread's: for the indexes, and for reading one file */
	pthread_t thread;
	atomic_bool stopping;
};

/* Adds the unit at the offset, unless a section of the file is still to be inflated. */
void index_ahead_add(struct index_ahead *self, struct debug_file *file, uint64_t offset);

/* Starts the thread if there is enough to do. It ends by itself. */
void index_ahead_start(struct index_ahead *self, struct arena *arena);
