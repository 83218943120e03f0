#include "symbolize/cache.h"

#include "base/hash.h"
#include "base/vec.h"
#include "base/writer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Every file of ours begins with the prefix and the version of its format. Those of other versions age out. */
#define PREFIX "corewalk-v"
#define VERSION "3"

enum {
	SUM_SIZE = 8,
	TOUCH_SECONDS = 3600, /* an entry's time is that of its last use, give or take this much */
};

struct cache {
	struct arena *arena;
	const char *path;
	uint64_t limit, written;
	bool tried;
	int folder; /* or -1 */
};

/* The file holds a checksum for each chunk, which covers the name and the chunk's number too, and then the contents.
 * A small report needs only the beginning of both, and one page fault maps that. */
struct cache_entry {
	struct cache *cache;
	const char *name;
	uint64_t seed; /* the hash of the name */
	size_t size, chunks;
	uint8_t *sums, *contents; /* once it is mapped */
	bool *is_sound;           /* for each chunk that has been checked */
};

struct aged_file {
	uint64_t used, size;
	const char *name;
};

static bool is_ours(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

struct trimming {
	const struct cache *cache;
	struct arena arena;
};

static void close_listing(void *listing)
{
	closedir(listing);
}

static void remove_least_recently_used(void *data)
{
	struct trimming *trimming = data;
	const struct cache *cache = trimming->cache;
	DIR *listing = opendir(cache->path);
	VEC(struct aged_file) files = {0};
	uint64_t total = 0;
	struct stat status;

	if (!listing)
		return;
	arena_defer(&trimming->arena, close_listing, listing);
	for (const struct dirent *file; (file = readdir(listing));) {
		if (strncmp(file->d_name, PREFIX, strlen(PREFIX)) != 0 ||
		    fstatat(cache->folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;
		uint64_t used = (uint64_t)status.st_mtim.tv_sec << 30 | (uint64_t)status.st_mtim.tv_nsec;
		vec_push(&trimming->arena, &files,
			 (struct aged_file){used, (uint64_t)status.st_size,
					    arena_string(&trimming->arena, file->d_name, NAME_MAX)});
		total += (uint64_t)status.st_size;
	}
	vec_sort_by_key(&trimming->arena, &files);
	vec_each (file, &files)
		if (total > cache->limit && (unlinkat(cache->folder, file->name, 0) == 0 || errno == ENOENT))
			total -= file->size;
}

static void close_cache(void *data)
{
	struct cache *cache = data;
	struct trimming trimming = {.cache = cache};

	if (cache->written)
		arena_run(&trimming.arena, remove_least_recently_used, &trimming);
	arena_free(&trimming.arena);
	close(cache->folder);
}

/* Makes nothing within another user's folder, where sudo may have left HOME pointing. */
static void make_folders(char *path)
{
	uid_t owner = 0;
	struct stat status;

	for (char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		char ending = *end;
		*end = '\0';
		if (stat(path, &status) == 0)
			owner = status.st_uid;
		else if (owner == 0 || owner == geteuid())
			mkdir(path, S_IRWXU);
		*end = ending;
	}
}

static void open_folder(struct cache *cache)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	int folder = open(cache->path, flags);
	struct stat status;

	if (folder < 0 && errno == ENOENT) {
		make_folders(arena_string(cache->arena, cache->path, SIZE_MAX));
		folder = open(cache->path, flags);
	}
	if (folder < 0)
		return;
	if (fstat(folder, &status) != 0 || !is_ours(&status)) {
		close(folder);
		return;
	}
	cache->folder = folder;
	arena_defer(cache->arena, close_cache, cache);
}

struct cache *cache_open(struct arena *arena, const char *folder, uint64_t limit)
{
	struct cache *cache = arena_new(arena, struct cache);

	*cache = (struct cache){.arena = arena, .path = folder, .limit = limit, .folder = -1};
	return cache;
}

struct cache_entry *cache_entry(struct cache *cache, const char *name, size_t size)
{
	if (!cache || size > cache->limit / 2)
		return NULL;
	if (!cache->tried)
		open_folder(cache);
	cache->tried = true;
	if (cache->folder < 0)
		return NULL;

	struct cache_entry *entry = arena_new(cache->arena, struct cache_entry);
	*entry = (struct cache_entry){
		.cache = cache,
		.name = arena_printf(cache->arena, PREFIX VERSION "-%s", name),
		.size = size,
		.chunks = (size + CACHE_CHUNK_SIZE - 1) / CACHE_CHUNK_SIZE,
	};
	entry->seed = hash_bytes(0, entry->name, strlen(entry->name));
	return entry;
}

static size_t stored_size(const struct cache_entry *entry)
{
	return entry->size + entry->chunks * SUM_SIZE;
}

static size_t chunk_start(const struct cache_entry *entry, size_t chunk)
{
	return (size_t)min_u64((uint64_t)chunk * CACHE_CHUNK_SIZE, entry->size);
}

static uint64_t sum_of(const struct cache_entry *entry, const uint8_t *contents, size_t chunk)
{
	size_t start = chunk_start(entry, chunk);

	return htole64(hash_bytes(entry->seed + chunk, contents + start, chunk_start(entry, chunk + 1) - start));
}

uint8_t *cache_map(struct cache_entry *entry)
{
	struct cache *cache = entry->cache;
	int fd = openat(cache->folder, entry->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	void *mapped = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && is_ours(&status) &&
	    (uint64_t)status.st_size == stored_size(entry))
		mapped = mmap(NULL, stored_size(entry), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	if (mapped != MAP_FAILED && status.st_mtime < time(NULL) - TOUCH_SECONDS)
		futimens(fd, NULL);
	close(fd);
	if (mapped == MAP_FAILED)
		return NULL;
	arena_defer_unmap(cache->arena, mapped, stored_size(entry));
	entry->is_sound = arena_array(cache->arena, entry->chunks, bool);
	entry->sums = mapped;
	return entry->contents = entry->sums + entry->chunks * SUM_SIZE;
}

bool cache_check(struct cache_entry *entry, size_t offset, size_t size)
{
	for (size_t chunk = offset / CACHE_CHUNK_SIZE; chunk * CACHE_CHUNK_SIZE < offset + size; chunk++) {
		if (entry->is_sound[chunk])
			continue;
		uint64_t sum = sum_of(entry, entry->contents, chunk);
		if (memcmp(&sum, entry->sums + chunk * SUM_SIZE, SUM_SIZE) != 0)
			return false;
		entry->is_sound[chunk] = true;
	}
	return true;
}

bool cache_can_write(const struct cache_entry *entry)
{
	const struct cache *cache = entry->cache;
	uint64_t size = stored_size(entry);
	struct rlimit file_size;

	/* A write past RLIMIT_FSIZE would end the process. */
	return cache->written + size <= cache->limit && getrlimit(RLIMIT_FSIZE, &file_size) == 0 &&
	       size <= file_size.rlim_cur && faccessat(cache->folder, ".", W_OK, 0) == 0;
}

void cache_write(struct cache_entry *entry, const uint8_t *contents)
{
	struct cache *cache = entry->cache;
	struct writer out;

	if (!cache_can_write(entry))
		return;
	const char *partial = arena_printf(cache->arena, "%s.%d.partial", entry->name, (int)getpid());
	int fd = openat(cache->folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (fd < 0)
		return;
	writer_start(&out, fd);
	for (size_t chunk = 0; chunk < entry->chunks; chunk++)
		writer_bytes(&out, &(uint64_t){sum_of(entry, contents, chunk)}, SUM_SIZE);
	writer_bytes(&out, contents, entry->size);
	bool whole = writer_flush(&out);
	if (close(fd) != 0 || !whole || renameat(cache->folder, partial, cache->folder, entry->name) != 0)
		unlinkat(cache->folder, partial, 0);
	cache->written += stored_size(entry);
}
