/* Which files the half without privilege gets. Each function gives a descriptor for reading, or -1 with errno set. */
#pragma once

#include "cmd/hook/arguments.h"
#include "cmd/hook/process.h"

struct gate {
	const struct crash *crash;
	const struct process *process; /* NULL unless it is confirmed to be the one that crashed */
};

/* The file that the process had mapped at the address, even if it is deleted. */
int gate_open_mapped(const struct gate *gate, uint64_t address);

/* Opens with the crashed user's rights, inside the process's root. The file must be one that the process had mapped,
 * hold debug information, or be the user's perf map. Without a process, any program or library will do. */
int gate_open_path(const struct gate *gate, const char *path);
