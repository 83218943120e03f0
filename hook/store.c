#include "hook/store.h"

#include "hook/folder.h"
#include "hook/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
	AUTOMATIC_FLOOR = 256 << 20, /* at most */
	AUTOMATIC_FLOOR_SHARE = 20,
	LOCK_TRIES = 2000,
	LOCK_PAUSE_MICROSECONDS = 10000,
};

struct disk {
	int64_t above_floor; /* free space; below 0 once something else has gone under the floor */
	uint64_t block_size;
};

static bool make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		bool made = mkdir(path, 0755) == 0 || errno == EEXIST;
		*slash = '/';
		if (!made)
			return false;
	}
	return mkdir(path, 0755) == 0 || errno == EEXIST;
}

bool store_open(struct store *store, struct error *error)
{
	char *path = arena_string(store->arena, store->settings->dir, SIZE_MAX);
	struct stat status;

	/* A slash at the end would make open() follow a link. */
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	if (!make_folders(path))
		return error_set(error, "%s", strerror(errno));
	store->fd = inventory_open_folder(AT_FDCWD, path);
	if (store->fd < 0) {
		const char *reason = strerror(errno);
		bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
		return error_set(error, "%s", is_link ? "a symbolic link, which is not followed" : reason);
	}
	arena_defer_close(store->arena, store->fd);
	return true;
}

static struct disk measure_disk(const struct store *store)
{
	struct statvfs status;
	uint64_t floor = store->settings->keep_free;

	/* ramfs has no size. */
	if (fstatvfs(store->fd, &status) != 0 || !status.f_blocks || !status.f_frsize)
		return (struct disk){INT64_MAX / 2, 1};
	if (floor == SETTINGS_AUTOMATIC)
		floor = min_u64(AUTOMATIC_FLOOR, status.f_blocks * status.f_frsize / AUTOMATIC_FLOOR_SHARE);
	return (struct disk){(int64_t)min_u64(status.f_bavail * status.f_frsize, INT64_MAX / 2) - (int64_t)floor,
			     status.f_frsize};
}

static int open_and_unlink(const struct store *store)
{
	const char *name = arena_printf(store->arena, ".core-%d", getpid());
	int fd = openat(store->fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		unlinkat(store->fd, name, 0);
	return fd;
}

void store_prepare_full(const struct store *store, struct outputs *outputs)
{
	int64_t free = measure_disk(store).above_floor;

	outputs->full = openat(store->fd, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (outputs->full < 0) {
		outputs->full = open_and_unlink(store);
		free /= 2; /* such a file cannot get a name again, and must be copied */
	}
	if (outputs->full >= 0)
		arena_defer_close(store->arena, outputs->full);
	outputs->full_room = min_u64(store->settings->quota, free > 0 ? (uint64_t)free : 0);
}

/* Any user can take this lock, so the hook goes on without it in the end. The quota may then be off by a crash. */
static bool lock(const struct store *store)
{
	for (unsigned i = 0; i < LOCK_TRIES; i++) {
		if (flock(store->fd, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		usleep(LOCK_PAUSE_MICROSECONDS);
	}
	return false;
}

/* Counts a crash that repeats earlier ones, and leaves out what there is enough of. False if that is everything. */
static bool damp_loop(const struct store *store, const struct inventory *inventory, struct store_entry *entry)
{
	const struct settings *settings = store->settings;
	const char *signature = inventory_signature(entry->name), *first = NULL;
	uint64_t reports = 0, cores = 0;

	vec_each (crash, &inventory->crashes) {
		if (crash->owner != entry->owner || strncmp(crash->signature, signature, SIGNATURE_LENGTH) != 0)
			continue;
		first = first ? first : crash->name;
		reports++;
		cores += crash->core_size > 0;
	}
	if (first && reports >= min_u64(settings->cores_per_signature, settings->reports_per_signature))
		entry->count = folder_count(store, entry, first, reports);
	if (entry->core != KEEP_NONE && cores >= settings->cores_per_signature) {
		entry->core = KEEP_NONE;
		entry->no_core = "there are enough with this signature";
	}
	return entry->core != KEEP_NONE || reports < settings->reports_per_signature;
}

static int64_t size_in_blocks(struct disk disk, int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return 0;
	return (int64_t)(((uint64_t)status.st_size + disk.block_size - 1) / disk.block_size * disk.block_size);
}

/* A report is never dropped for a core, and nothing is dropped in vain. */
static bool make_room(const struct store *store, struct inventory *inventory, struct store_entry *entry,
		      struct error *error)
{
	const struct outputs *outputs = entry->outputs;
	struct disk disk = measure_disk(store);
	int64_t cores = (int64_t)inventory->core_size, all = cores + (int64_t)inventory->other_size;
	int64_t on_disk = disk.above_floor + size_in_blocks(disk, outputs->full); /* that one is there already */
	int64_t in_quota = (int64_t)store->settings->quota - all;
	int64_t lacking = size_in_blocks(disk, outputs->json) + size_in_blocks(disk, outputs->text) +
			  (int64_t)disk.block_size - (on_disk < in_quota ? on_disk : in_quota);
	const char *reason = on_disk < in_quota ? "the disk is too full (keep-free)" : "the quota is too small";

	if (lacking > all)
		return error_set(error, "%s", reason);
	while (entry->core != KEEP_NONE) {
		int64_t core = size_in_blocks(disk, entry->core == KEEP_FULL ? outputs->full : outputs->slim);
		if (lacking + core <= cores) {
			lacking += core;
			break;
		}
		entry->core = entry->core == KEEP_FULL ? entry->fallback : KEEP_NONE;
		entry->no_core = reason;
	}
	if (entry->core != KEEP_FULL && outputs->full >= 0 && ftruncate(outputs->full, 0) != 0)
		return error_set(error, "%s", strerror(errno));
	inventory_drop(store->arena, inventory, lacking > 0 ? (uint64_t)lacking : 0);
	return true;
}

bool store_add(const struct store *store, struct store_entry *entry, struct error *error)
{
	struct inventory inventory = inventory_take(store->arena, store->fd, lock(store));
	bool wanted = damp_loop(store, &inventory, entry);

	entry->stored = wanted && make_room(store, &inventory, entry, error) && folder_write(store, entry, error);
	flock(store->fd, LOCK_UN);
	return entry->stored || !wanted;
}
