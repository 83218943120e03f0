/* The descriptors of glibc's threads, struct pthread, as far as locks lead to them. */
#pragma once

#include "process/process.h"

enum {
	GLIBC_DESCRIPTOR_REACH = 1024 /* the field with the ID lies no further from the start, or from another field */
};

/* Where a descriptor has its thread's ID, if that field lies in the range; or 0. */
uint64_t glibc_find_tid_field(struct process *process, uint64_t start, uint64_t size);

/* Locks hold the IDs of the process's own PID namespace, and a core that was taken from outside has others. */
struct glibc_ids {
	struct process *process;
	struct map listed; /* the threads, by the core's ID */
	struct map by_own; /* by their own, where those differ */
	bool compared;
	bool agree, differ; /* neither, if no descriptor could be found */
};

/* The thread that a lock names, or NULL. That proves it to be gone only if the IDs `agree`. */
const struct thread *glibc_thread_of_id(struct glibc_ids *ids, uint32_t id);
