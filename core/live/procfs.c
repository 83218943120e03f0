#include "core/live/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
	FIRST_ROOM = 4096
};

static void close_if_open(void *fd)
{
	if (*(int *)fd >= 0)
		close(*(int *)fd);
	*(int *)fd = -1;
}

/* The kernel's files tell no size. */
static struct bytes read_whole(struct arena *arena, const char *path)
{
	int *fd = arena_copy(arena, &(int){-1}, sizeof *fd);
	size_t size = 0, room = 0;
	uint8_t *text = NULL;

	arena_defer(arena, close_if_open, fd);
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*fd < 0)
		return (struct bytes){0};
	for (ssize_t got = 1; got > 0; size += got > 0 ? (size_t)got : 0) {
		if (size + 1 >= room)
			text = arena_resize(arena, text, room = room ? room * 2 : FIRST_ROOM, 1);
		got = read(*fd, text + size, room - size - 1);
	}
	close_if_open(fd);
	text[size] = '\0';
	return (struct bytes){text, size};
}

struct bytes procfs_read(struct arena *arena, int32_t tid, const char *name)
{
	return read_whole(arena, arena_printf(arena, "/proc/%" PRId32 "/task/%" PRId32 "/%s", tid, tid, name));
}

/* The first or the last number on the line with the label, or 0. */
static long number_on_line(const char *text, const char *label, bool last)
{
	const char *line = strstr(text, label);

	if (!line)
		return 0;
	line += strlen(label);
	const char *tab = last ? memrchr(line, '\t', strcspn(line, "\n")) : NULL;
	return (long)strtoul(tab ?: line, NULL, 10);
}

struct procfs_status procfs_status(struct arena *arena, int32_t tid)
{
	struct bytes file = procfs_read(arena, tid, "status");
	const char *text = file.size ? (const char *)file.data : "";
	struct procfs_status status = {
		.exists = file.size,
		.has_ended = strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX"),
		.process = (int32_t)number_on_line(text, "\nTgid:", false),
		.tracer = (int32_t)number_on_line(text, "\nTracerPid:", false),
		.inner_id = (int32_t)number_on_line(text, "\nNSpid:", true) ?: tid,
		.uid = (uint32_t)number_on_line(text, "\nUid:", false),
	};

	arena_release(arena, (void *)file.data);
	return status;
}

static void close_folder(void *folder)
{
	closedir(folder);
}

struct procfs_tids procfs_threads(struct arena *arena, int32_t pid)
{
	DIR *folder = opendir(arena_printf(arena, "/proc/%" PRId32 "/task", pid));
	struct procfs_tids tids = {0};

	if (!folder)
		return tids;
	arena_defer(arena, close_folder, folder);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (*entry->d_name != '.')
			vec_push(arena, &tids, (int32_t)strtol(entry->d_name, NULL, 10));
	return tids;
}

bool procfs_explain_refusal(const struct procfs_status *status, uint32_t own_uid, long scope, struct error *error)
{
	if (status->tracer)
		return error_set(error, "another tracer, process %" PRId32 ", is attached to it; detach that first",
				 status->tracer);
	if (own_uid && status->uid != own_uid)
		return error_set(error, "it belongs to another user (uid %" PRIu32 "); run corewalk as root",
				 status->uid);
	if (scope >= 3)
		return error_set(error, "kernel.yama.ptrace_scope is %ld, which lets nobody attach to a process",
				 scope);
	if (scope > 0 && own_uid)
		return error_set(
			error,
			"kernel.yama.ptrace_scope is %ld, which does not let you attach to it; run corewalk as root",
			scope);
	return error_set(
		error, "ptrace is not permitted: it is a kernel thread or not dumpable, or CAP_SYS_PTRACE is missing");
}

bool procfs_refused(struct arena *arena, int32_t tid, struct error *error)
{
	struct procfs_status status = procfs_status(arena, tid);
	struct bytes scope = read_whole(arena, "/proc/sys/kernel/yama/ptrace_scope");

	return procfs_explain_refusal(&status, geteuid(), scope.size ? strtol((const char *)scope.data, NULL, 10) : 0,
				      error);
}
