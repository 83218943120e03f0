#include "hook/folder.h"

#include "hook/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_NAME_TRIES = 1000,
	COPY_SIZE = 1 << 30,
};

struct draft {
	const struct store *store;
	const struct store_entry *entry;
	const char *name;
	int fd;
};

/* Whoever else can write to the store could have swapped the folder. */
static bool draft_open(struct draft *draft, const struct store *store, const struct store_entry *entry)
{
	struct stat status;

	*draft = (struct draft){store, entry, arena_printf(store->arena, UNFINISHED_PREFIX "%d", getpid()), -1};
	if (mkdirat(store->fd, draft->name, 0700) != 0)
		return false;
	draft->fd = inventory_open_folder(store->fd, draft->name);
	if (draft->fd < 0)
		return false;
	arena_defer_close(store->arena, draft->fd);
	errno = EPERM;
	return fstat(draft->fd, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO));
}

static bool hand_over(const struct draft *draft, int fd)
{
	return (draft->entry->owner == geteuid() || fchown(fd, draft->entry->owner, draft->entry->group) == 0) &&
	       fsync(fd) == 0;
}

static int create(const struct draft *draft, const char *name)
{
	int fd = openat(draft->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		arena_defer_close(draft->store->arena, fd);
	return fd;
}

static bool copy_in(const struct draft *draft, const char *name, int from)
{
	int fd = create(draft, name);
	ssize_t copied = fd < 0 ? -1 : 1;

	for (off_t offset = 0; copied > 0;)
		copied = sendfile(fd, from, &offset, COPY_SIZE);
	return copied == 0 && hand_over(draft, fd);
}

/* Only a file from O_TMPFILE can be linked. */
static bool link_in(const struct draft *draft, const char *name, int fd)
{
	const char *path = arena_printf(draft->store->arena, "/proc/self/fd/%d", fd);

	return linkat(AT_FDCWD, path, draft->fd, name, AT_SYMLINK_FOLLOW) == 0 ? hand_over(draft, fd)
									       : copy_in(draft, name, fd);
}

static void add_core(const struct draft *draft, struct store_entry *entry)
{
	if (entry->core == KEEP_NONE || (entry->core == KEEP_FULL ? link_in(draft, FILE_CORE, entry->outputs->full)
								  : copy_in(draft, FILE_CORE, entry->outputs->slim)))
		return;
	entry->core = KEEP_NONE;
	entry->no_core = strerror(errno);
	unlinkat(draft->fd, FILE_CORE, 0);
}

/* A folder that holds anything is never replaced. */
static bool publish(const struct draft *draft, struct store_entry *entry)
{
	const char *stem = entry->name;
	int store = draft->store->fd;

	for (unsigned number = 2; renameat(store, draft->name, store, entry->name) != 0; number++) {
		if ((errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) || number > MAX_NAME_TRIES)
			return false;
		entry->name = arena_printf(draft->store->arena, "%s-%u", stem, number);
	}
	return true;
}

bool folder_write(const struct store *store, struct store_entry *entry, struct error *error)
{
	struct draft draft;

	if (draft_open(&draft, store, entry) && copy_in(&draft, FILE_JSON, entry->outputs->json) &&
	    copy_in(&draft, FILE_TEXT, entry->outputs->text)) {
		add_core(&draft, entry);
		if (hand_over(&draft, draft.fd) && publish(&draft, entry))
			return true;
	}
	error_set(error, "%s", strerror(errno));
	inventory_remove(store->fd, draft.name);
	return false;
}

/* 0 unless the user's own regular file has a number. */
static uint64_t read_count(int folder, uid_t owner)
{
	char text[24] = "";
	struct stat status;
	uint64_t count = 0;
	int fd = openat(folder, FILE_COUNT, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == owner &&
	    read(fd, text, sizeof text - 1) > 0)
		count = min_u64(strtoull(text, NULL, 10), INT64_MAX);
	close(fd);
	return count;
}

uint64_t folder_count(const struct store *store, const struct store_entry *entry, const char *first, uint64_t known)
{
	int folder = inventory_open_folder(store->fd, first);
	struct draft draft;

	if (folder < 0)
		return known + 1;
	arena_defer_close(store->arena, folder);
	uint64_t count = max_u64(read_count(folder, entry->owner), known) + 1;
	int fd = draft_open(&draft, store, entry) ? create(&draft, FILE_COUNT) : -1;
	if (fd >= 0 && dprintf(fd, "%" PRIu64 "\n", count) > 0 && hand_over(&draft, fd))
		renameat(draft.fd, FILE_COUNT, folder, FILE_COUNT);
	inventory_remove(store->fd, draft.name);
	return count;
}
