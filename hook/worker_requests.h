/* What the half without privilege asks of the other. */
#pragma once

#include "hook/worker_state.h"
#include "locate/files.h"

/* Shows whose core it is, and sets worker->facts if that is the process that the other half holds. */
void request_facts(struct worker *worker);

/* Lets the core take what it lost from the process. False if that cannot be done. */
bool request_memory(struct worker *worker);

/* For files.open, with the worker as its context. */
int request_file(void *context, enum files_origin origin, const char *path);

/* Adds what the core lacks: the whole command line, the cgroup and the threads' names. */
void request_add_facts(struct worker *worker, struct report *report);
