/* Where files are looked for, and how they are opened. */
#pragma once

#include "process/state.h"

/* Whose path it is. */
enum files_origin {
	FILES_TARGET, /* the crashed machine's: from the core or from one of its binaries. A sysroot confines it */
	FILES_HOST,   /* ours: given by the user, or built from a folder that the user gave */
};

struct files {
	const char *executable; /* the operand, or NULL */
	const char *sysroot;    /* or NULL */
	VEC(const char *) lib_paths;
	VEC(const char *) debug_dirs;
	bool debuginfod;

	/* If set, opens every file in place of files_open_regular(), with the same results. */
	int (*open)(void *context, enum files_origin origin, const char *path);
	void *context;

	struct search_state *state; /* NULL at first; private to locate/ */
};

/* A locator, and where it looks. */
struct file_locator {
	struct locator locator;
	struct files files;
};

/* The process must have been opened with a locator from locate_start(). */
static inline struct files *files_of(const struct process *process)
{
	return &((struct file_locator *)process->locator)->files;
}

/* The first folder among the options that cannot be used, with the reason in `error`; or NULL. */
const char *files_bad_folder(const struct files *files, struct error *error);

/* A descriptor for reading, or -1 with errno set. */
int files_open(const struct files *files, enum files_origin origin, const char *path);

/* Opens a regular file without blocking: a FIFO or device gives EINVAL, and is not opened.
 * With a root, the path and its symbolic links resolve inside that folder, and the kernel's files and links in /proc
 * and /sys are refused. The root "" is this host's. */
int files_open_regular(const char *root, const char *path);

/* Why opening failed, from the errno that it left. */
const char *files_reason(int number);
