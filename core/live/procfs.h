/* What /proc says of a live process. */
#pragma once

#include "process/process.h"

/* A file in the folder of one thread, with a NUL behind it. No data, with errno set, if it cannot be opened. */
struct bytes procfs_read(struct arena *arena, int32_t tid, const char *name);

struct procfs_status {
	bool exists, has_ended;
	int32_t process, tracer;
	int32_t inner_id; /* in its own pid namespace */
	uint32_t uid;
};

struct procfs_status procfs_status(struct arena *arena, int32_t tid);

struct procfs_tids {
	int32_t *at;
	size_t count, room;
};

/* The main thread comes first. */
struct procfs_tids procfs_threads(struct arena *arena, int32_t pid);

/* Why ptrace refused a thread with EPERM. `scope` is kernel.yama.ptrace_scope. Always false, as error_set() is. */
bool procfs_explain_refusal(const struct procfs_status *status, uint32_t own_uid, long scope, struct error *error);

/* The same, with the last two as they are here. */
bool procfs_refused(struct arena *arena, int32_t tid, struct error *error);
