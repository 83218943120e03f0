/* Which files the half without privilege gets. Each function gives a descriptor for reading, or -1 with errno set. */
#pragma once

#include "hook/arguments.h"
#include "hook/crashed.h"

struct file_server {
	const struct crash *crash;
	const struct crashed *process; /* NULL unless it is confirmed to be the one that crashed */
};

/* The file that the process had mapped at the address, even if it is deleted. */
int file_server_open_mapped(const struct file_server *server, uint64_t address);

/* Opens with the crashed user's rights, inside the process's root. The file must be one that the process had mapped,
 * hold debug information, or be the user's perf map. Without a process, any program or library will do. */
int file_server_open_path(const struct file_server *server, const char *path);
