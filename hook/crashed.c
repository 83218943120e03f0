#include "hook/crashed.h"

#include "hook/small_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_TEXT_SIZE = 8 << 20, /* the kernel allows 6 MiB of arguments */
	MAX_MAPS_SIZE = 64 << 20,
	SPARE_DESCRIPTORS = 64,
};

/* Open for as long as the arena lives. */
static int hold(struct arena *arena, int folder, const char *name, int flags)
{
	int fd = openat(folder, name, flags | O_CLOEXEC);

	if (fd >= 0)
		arena_defer_close(arena, fd);
	return fd;
}

/* "" where the file cannot be read. */
static char *read_text(struct arena *arena, int folder, const char *name, size_t limit)
{
	struct bytes text;

	return small_file_read(arena, folder, name, limit, &text) ? (char *)text.data
								  : memset(arena_resize(arena, NULL, 1, 1), 0, 1);
}

struct numbers {
	uint64_t first, second, last;
	size_t count;
};

/* The numbers of a line of the status file. `label` begins with a newline, which the process's name cannot hold there.
 */
static struct numbers status_numbers(const char *status, const char *label)
{
	struct numbers numbers = {0};
	const char *line = strstr(status, label);
	char *end;

	for (const char *next = line ? line + strlen(label) : ""; *next == '\t'; numbers.count++, next = end) {
		numbers.last = strtoull(next + 1, &end, 10);
		if (numbers.count < 2)
			*(numbers.count ? &numbers.second : &numbers.first) = numbers.last;
	}
	return numbers;
}

static void add_fact(struct arena *arena, struct crashed *process, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		vec_push(arena, &process->facts, text[i] ? text[i] : ' ');
	vec_push(arena, &process->facts, '\0');
}

static void add_command_line(struct arena *arena, struct crashed *process, int folder)
{
	struct bytes text;

	small_file_read(arena, folder, "cmdline", MAX_TEXT_SIZE, &text);
	while (text.size && !text.data[text.size - 1])
		text.size--;
	add_fact(arena, process, (const char *)text.data, text.size);
}

/* Each line is NUMBER:CONTROLLERS:PATH, and the unified hierarchy's comes last. */
static void add_cgroup(struct arena *arena, struct crashed *process, int folder)
{
	const char *path = "";

	for (char *rest = read_text(arena, folder, "cgroup", MAX_TEXT_SIZE); rest;) {
		char *line = strsep(&rest, "\n");
		strsep(&line, ":");
		strsep(&line, ":");
		if (line && (!*path || strcmp(line, "/") != 0))
			path = line;
	}
	add_fact(arena, process, path, strlen(path));
}

static void add_thread(struct arena *arena, struct crashed *process, int tasks, const char *tid, bool nested)
{
	char *name = read_text(arena, tasks, arena_printf(arena, "%s/comm", tid), MAX_TEXT_SIZE);

	if (nested) {
		char *status = read_text(arena, tasks, arena_printf(arena, "%s/status", tid), MAX_TEXT_SIZE);
		tid = arena_printf(arena, "%" PRIu64, status_numbers(status, "\nNSpid:").last);
		arena_release(arena, status);
	}
	if (*name) {
		add_fact(arena, process, tid, strlen(tid));
		add_fact(arena, process, name, strlen(name) - 1);
	}
	arena_release(arena, name);
}

static const char *next_thread(DIR *tasks)
{
	const struct dirent *entry;

	while ((entry = readdir(tasks)) && *entry->d_name == '.')
		;
	return entry ? entry->d_name : NULL;
}

/* Reads the auxiliary vector, and returns the folder of a thread that has one: a main thread that has left does not. */
static int find_living(struct arena *arena, struct crashed *process, int folder, DIR *tasks)
{
	for (const char *tid; folder >= 0;) {
		if (small_file_read(arena, folder, "auxv", MAX_TEXT_SIZE, &process->auxv) && process->auxv.size)
			break;
		tid = next_thread(tasks);
		folder = tid ? hold(arena, AT_FDCWD, arena_printf(arena, "/proc/%s", tid), O_PATH | O_DIRECTORY) : -1;
	}
	rewinddir(tasks);
	return folder;
}

static uint64_t file_key(const struct crashed_mapping *mapping)
{
	return map_key((const uint64_t[]){mapping->device, mapping->inode}, 2 * sizeof(uint64_t));
}

/* map_files needs privilege, and exe does not. */
static void hold_file(struct arena *arena, struct crashed *process, int folder, const struct crashed_mapping *mapping,
		      uint64_t end)
{
	const char *name = arena_printf(arena, "map_files/%" PRIx64 "-%" PRIx64, mapping->start, end);
	int fd = hold(arena, folder, name, O_PATH);
	struct stat status;

	if (fd < 0 && fstatat(folder, "exe", &status, 0) == 0 && status.st_ino == mapping->inode)
		fd = hold(arena, folder, "exe", O_PATH);
	if (fd >= 0)
		map_put(arena, &process->files, file_key(mapping), arena_copy(arena, &fd, sizeof fd));
}

/* How many files may be held. */
static uint64_t allow_descriptors(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_max - min_u64(limit.rlim_max, SPARE_DESCRIPTORS);
}

/* Each line begins START-END PERMISSIONS OFFSET MAJOR:MINOR INODE. */
static void add_mappings(struct arena *arena, struct crashed *process, int folder)
{
	uint64_t most_files = allow_descriptors();
	char *text = read_text(arena, folder, "maps", MAX_MAPS_SIZE);

	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		char *range = strsep(&line, " "), *permissions = strsep(&line, " ");
		strsep(&line, " ");
		const char *device = strsep(&line, " ");
		if (!line)
			continue;
		struct crashed_mapping mapping = {strtoull(range, &range, 16), map_key(device, strlen(device)),
						  strtoull(line, NULL, 10)};
		if (!mapping.inode || *range != '-')
			continue;
		vec_push(arena, &process->mappings, mapping);
		if (strchr(permissions, 'x') && process->files.count < most_files &&
		    !map_get(&process->files, file_key(&mapping)))
			hold_file(arena, process, folder, &mapping, strtoull(range + 1, NULL, 16));
	}
	arena_release(arena, text);
}

/* Whether the pidfd's process still has the ID, which then cannot have been another's in between. */
static bool has_id(struct arena *arena, uint64_t pidfd, uint64_t pid)
{
	const char *info =
		read_text(arena, AT_FDCWD, arena_printf(arena, "/proc/self/fdinfo/%" PRIu64, pidfd), MAX_TEXT_SIZE);

	return status_numbers(info, "\nPid:").first == pid;
}

void crashed_open(struct arena *arena, const struct crash *crash, struct crashed *process)
{
	uint64_t pid = crash->pid;
	int folder = hold(arena, AT_FDCWD, arena_printf(arena, "/proc/%" PRIu64, pid), O_PATH | O_DIRECTORY);
	bool is_other = crash->pidfd && !has_id(arena, crash->pidfd, pid);
	DIR *tasks = folder < 0 || is_other ? NULL : small_file_list(arena, folder, "task");

	*process = (struct crashed){.root = -1, .memory = -1};
	folder = tasks ? find_living(arena, process, folder, tasks) : -1;
	if (folder < 0)
		return;
	const char *status = read_text(arena, folder, "status", MAX_TEXT_SIZE);
	struct numbers pids = status_numbers(status, "\nNStgid:");
	struct numbers uids = status_numbers(status, "\nUid:"), gids = status_numbers(status, "\nGid:");
	process->inner_pid = pids.count ? pids.last : pid;
	process->uid = uids.first;
	process->mixed_ids = uids.first != uids.second || gids.first != gids.second;
	process->root = hold(arena, folder, "root", O_PATH | O_DIRECTORY);
	if (status_numbers(status, "\nCoreDumping:").first)
		process->memory = hold(arena, folder, "mem", O_RDONLY);
	hold(arena, folder, "ns/mnt", O_RDONLY); /* or a container's mounts would go with its last process */

	add_mappings(arena, process, folder);
	add_command_line(arena, process, folder);
	add_cgroup(arena, process, folder);
	for (const char *tid; (tid = next_thread(tasks));)
		add_thread(arena, process, dirfd(tasks), tid, pids.count > 1);
}

bool crashed_matches(const struct crashed *process, struct bytes auxv, uint64_t inner_pid, uint64_t uid)
{
	/* /proc pads a 32-bit process's vector with zeros. */
	for (size_t i = auxv.size; i < process->auxv.size; i++)
		if (process->auxv.data[i])
			return false;
	return process->root >= 0 && process->inner_pid == inner_pid && process->uid == uid &&
	       bytes_equal(auxv, bytes_slice(process->auxv, 0, auxv.size));
}

int crashed_file_at(const struct crashed *process, uint64_t address)
{
	size_t below = vec_count_up_to(&process->mappings, address);
	const struct crashed_mapping *mapping = below ? &process->mappings.at[below - 1] : NULL;
	const int *fd = mapping && mapping->start == address ? map_get(&process->files, file_key(mapping)) : NULL;

	return fd ? *fd : -1;
}

bool crashed_has_mapped(const struct crashed *process, uint64_t inode)
{
	vec_each (mapping, &process->mappings)
		if (mapping->inode == inode)
			return true;
	return false;
}
