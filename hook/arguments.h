/* The command line of corewalk-hook. */
#pragma once

#include "hook/settings.h"

/* What the kernel says of a crash. These are the only facts about it that nobody can forge. */
struct crash {
	uint64_t pid;   /* 0 if not given */
	uint64_t pidfd; /* a descriptor for the process, or 0 */
	uint64_t uid, gid;
	uint64_t signal; /* 0 if not given */
	uint64_t time;
	uint64_t limit;    /* of the core's size */
	uint64_t dumpable; /* 1 if the user may see the process's memory */
};

struct arguments {
	struct crash crash;
	struct settings settings;
	const char *config;
	const char *listen; /* the socket's path, or NULL for a core on standard input */
	struct warnings config_faults;
};

/* Also reads the configuration file, which the options override. Exits after --help, --version and wrong usage. */
void arguments_parse(struct arena *arena, int argc, char **argv, struct arguments *arguments);
