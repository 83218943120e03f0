/* The crashed process as /proc shows it. Until it is confirmed, it may be any process that has the same ID. */
#pragma once

#include "base/map.h"
#include "base/reader.h"
#include "base/vec.h"
#include "hook/arguments.h"

struct crashed_mapping {
	uint64_t start;
	uint64_t device, inode;
};

struct crashed {
	int root;   /* its root folder, or -1 if there is no such process */
	int memory; /* -1 unless it is dumping its core, and so stands still */
	uint64_t inner_pid, uid;
	bool mixed_ids; /* its real and effective IDs differ */
	struct bytes auxv;

	/* Strings that each end with a NUL: the command line, the cgroup, then each thread's inner ID and name. */
	VEC(char) facts;

	VEC(struct crashed_mapping) mappings; /* of files, by address */
	struct map files;                     /* an O_PATH descriptor for each that has code, by device and inode */
};

/* Takes all that will be needed at once, since the process may vanish with the core's last byte. */
void crashed_open(struct arena *arena, const struct crash *crash, struct crashed *process);

/* Whether a core with this auxiliary vector and process ID came from the process. */
bool crashed_matches(const struct crashed *process, struct bytes auxv, uint64_t inner_pid, uint64_t uid);

/* The O_PATH descriptor of the file whose mapping starts at the address, or -1. It stays the process's. */
int crashed_file_at(const struct crashed *process, uint64_t address);

/* Only the inode is compared, since overlayfs and btrfs show one device in the maps and another to stat(). */
bool crashed_has_mapped(const struct crashed *process, uint64_t inode);
