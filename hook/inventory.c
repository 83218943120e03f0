#include "hook/inventory.h"

#include "base/deflate.h"
#include "base/map.h"
#include "hook/small_file.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HEX_DIGITS "0123456789abcdef"

enum {
	STAT_BLOCK_SIZE = 512
};

static const char *const other_files[] = {FILE_JSON, FILE_TEXT, FILE_COUNT};

const char *inventory_folder_name(struct arena *arena, uint64_t time, const char *name, uint64_t pid,
				  const char *signature)
{
	char stamp[sizeof "19700101T000000Z"], *plain = arena_string(arena, *name ? name : "unknown", SIZE_MAX);
	struct tm parts;

	strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){(time_t)time}, &parts));
	for (char *next = plain; *next; next++)
		if (!isalnum((unsigned char)*next) && !strchr("+-", *next))
			*next = '_';
	/* Crashes that could not be walked count as one bug for each program. */
	if (strlen(signature) != SIGNATURE_LENGTH || strspn(signature, HEX_DIGITS) != SIGNATURE_LENGTH)
		signature = arena_printf(arena, "%016" PRIx64,
					 (uint64_t)strlen(plain) << 32 | deflate_crc32(0, plain, strlen(plain)));
	return arena_printf(arena, "%s.%s.%" PRIu64 ".%s", stamp, plain, pid, signature);
}

const char *inventory_signature(const char *folder_name)
{
	if (fnmatch("[0-9]???????T??????Z.*.[0-9]*.*", folder_name, 0) != 0)
		return NULL;
	const char *signature = strrchr(folder_name, '.') + 1;
	return strspn(signature, HEX_DIGITS) == SIGNATURE_LENGTH ? signature : NULL;
}

int inventory_open_folder(int store, const char *name)
{
	return openat(store, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_core(int store, const char *name, bool others_too)
{
	int folder = inventory_open_folder(store, name);

	if (folder < 0)
		return;
	unlinkat(folder, FILE_CORE, 0);
	for (size_t i = 0; others_too && i < COUNT_OF(other_files); i++)
		unlinkat(folder, other_files[i], 0);
	close(folder);
}

void inventory_remove(int store, const char *name)
{
	remove_core(store, name, true);
	unlinkat(store, name, AT_REMOVEDIR);
}

static uint64_t size_on_disk(int folder, const char *name)
{
	struct stat status;

	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)
		       ? (uint64_t)status.st_blocks * STAT_BLOCK_SIZE
		       : 0;
}

static void add_crash(struct arena *arena, struct inventory *inventory, const char *name)
{
	struct stored_crash crash = {.name = arena_string(arena, name, SIZE_MAX)};
	int folder = inventory_open_folder(inventory->store, name);
	struct stat status;

	if (folder < 0)
		return;
	bool known = fstat(folder, &status) == 0;
	crash.core_size = size_on_disk(folder, FILE_CORE);
	for (size_t i = 0; i < COUNT_OF(other_files); i++)
		crash.other_size += size_on_disk(folder, other_files[i]);
	close(folder);
	/* What is left where a user has put files of their own is no crash. */
	if (!known || !(crash.core_size + crash.other_size))
		return;
	crash.signature = inventory_signature(crash.name);
	crash.owner = status.st_uid;
	crash.other_size += (uint64_t)status.st_blocks * STAT_BLOCK_SIZE;
	inventory->core_size += crash.core_size;
	inventory->other_size += crash.other_size;
	vec_push(arena, &inventory->crashes, crash);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct stored_crash *)left)->name, ((const struct stored_crash *)right)->name);
}

struct inventory inventory_take(struct arena *arena, int store, bool sweep)
{
	struct inventory inventory = {.store = store};
	DIR *listing = small_file_list(arena, store, ".");

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (inventory_signature(entry->d_name))
			add_crash(arena, &inventory, entry->d_name);
		else if (sweep && fnmatch(UNFINISHED_PREFIX "[0-9]*", entry->d_name, 0) == 0)
			inventory_remove(store, entry->d_name);
	}
	vec_sort(&inventory.crashes, compare_names);
	return inventory;
}

/* A user with crashes in the store. */
struct owner {
	uint64_t size; /* of all of them */
	VEC(const struct stored_crash *) crashes;
	size_t next; /* the oldest that has not been dropped */
};

struct owners {
	struct owner **at;
	size_t count, room;
};

static struct owners list_owners(struct arena *arena, const struct inventory *inventory)
{
	struct owners owners = {0};
	struct map by_uid = {0};

	vec_each (crash, &inventory->crashes) {
		struct owner *owner = map_get(&by_uid, crash->owner);
		if (!owner) {
			owner = arena_new(arena, struct owner);
			map_put(arena, &by_uid, crash->owner, owner);
			vec_push(arena, &owners, owner);
		}
		owner->size += crash->core_size + crash->other_size;
		vec_push(arena, &owner->crashes, crash);
	}
	return owners;
}

/* Of those who have anything left to drop. */
static struct owner *largest_owner(const struct owners *owners)
{
	struct owner *largest = NULL;

	vec_each (owner, owners)
		if ((*owner)->next < (*owner)->crashes.count && (!largest || (*owner)->size > largest->size))
			largest = *owner;
	return largest;
}

/* Returns how much of `size` is still to be freed. */
static uint64_t drop(int store, const struct owners *owners, bool cores, uint64_t size)
{
	vec_each (owner, owners)
		(*owner)->next = 0;
	for (struct owner *owner; size && (owner = largest_owner(owners));) {
		const struct stored_crash *crash = owner->crashes.at[owner->next++];
		uint64_t freed = cores ? crash->core_size : crash->other_size;
		if (!cores)
			inventory_remove(store, crash->name);
		else if (freed)
			remove_core(store, crash->name, false);
		owner->size -= freed;
		size -= min_u64(size, freed);
	}
	return size;
}

void inventory_drop(struct arena *arena, const struct inventory *inventory, uint64_t size)
{
	struct owners owners = list_owners(arena, inventory);

	drop(inventory->store, &owners, false, drop(inventory->store, &owners, true, size));
}
