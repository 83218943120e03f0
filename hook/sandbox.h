/* Confining the processes that parse the core and its binaries. */
#pragma once

#include "base/error.h"

struct sandbox {
	int memory_counts; /* /proc/self/statm of the process that entered, or -1 */
};

struct sandbox_limits {
	uint64_t memory;    /* beyond what the process has already */
	uint64_t file_size; /* of each file that it writes */
};

/* Closes every descriptor above 2 but those given, gives up all privilege, and allows no system call that opens,
 * connects or signals. The process dies with its parent. Root must have left its supplementary groups. */
bool sandbox_enter(struct sandbox *sandbox, const int *kept, size_t kept_count, struct sandbox_limits limits,
		   struct error *error);

/* fork() within the sandbox. The child cannot start another process, and has `memory` bytes and `seconds` to live. */
int sandbox_fork(const struct sandbox *sandbox, uint64_t memory, unsigned seconds);
