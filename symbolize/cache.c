#include "symbolize/cache.h"

#include "base/vec.h"
#include "base/writer.h"

#include "base/deflate.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Every file of ours begins with the prefix and the version of its format. Those of other versions age out. */
#define PREFIX "corewalk-v"
#define VERSION "2"

enum {
	MAX_OPEN_ENTRIES = 16,
	TOUCH_SECONDS = 3600, /* an entry's time is that of its last use, give or take this much */
};

struct cache {
	struct arena *arena;
	const char *path;
	uint64_t limit, written;
	bool tried;
	int folder; /* or -1 */
	struct cache_entry *open[MAX_OPEN_ENTRIES];
	size_t next_open;
};

/* The file holds a CRC-32 for each chunk, and then the contents. Each CRC covers the name and the chunk's number too.
 */
struct cache_entry {
	struct cache *cache;
	const char *name;
	size_t size, chunks;
	int fd; /* or -1 */
	uint32_t *sums;
	bool *copied; /* for each chunk; NULL until `sums` are read */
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

static void close_entry(struct cache_entry *entry)
{
	if (entry && entry->fd >= 0) {
		close(entry->fd);
		entry->fd = -1;
	}
}

static void close_cache(void *data)
{
	struct cache *cache = data;
	struct trimming trimming = {.cache = cache};

	for (size_t i = 0; i < MAX_OPEN_ENTRIES; i++)
		close_entry(cache->open[i]);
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
		.fd = -1,
	};
	entry->sums = arena_array(cache->arena, entry->chunks, uint32_t);
	return entry;
}

static size_t sums_size(const struct cache_entry *entry)
{
	return entry->chunks * sizeof *entry->sums;
}

static size_t chunk_start(const struct cache_entry *entry, size_t chunk)
{
	return (size_t)min_u64((uint64_t)chunk * CACHE_CHUNK_SIZE, entry->size);
}

static uint32_t sum_of(const struct cache_entry *entry, const uint8_t *contents, size_t chunk)
{
	uint32_t seed = deflate_crc32((uint32_t)chunk, entry->name, strlen(entry->name));
	size_t start = chunk_start(entry, chunk);

	return htole32(deflate_crc32(seed, contents + start, chunk_start(entry, chunk + 1) - start));
}

/* Few entries stay open, since a process can have more libraries than we may have descriptors. */
static bool open_entry(struct cache_entry *entry)
{
	struct cache *cache = entry->cache;
	struct stat status;

	if (entry->fd >= 0)
		return true;
	int fd = openat(cache->folder, entry->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return false;
	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !is_ours(&status)) {
		close(fd);
		return false;
	}
	if (status.st_mtime < time(NULL) - TOUCH_SECONDS)
		futimens(fd, NULL);
	struct cache_entry **slot = &cache->open[cache->next_open++ % MAX_OPEN_ENTRIES];
	close_entry(*slot);
	*slot = entry;
	entry->fd = fd;
	return true;
}

static bool read_exactly(struct cache_entry *entry, void *buffer, size_t size, size_t offset)
{
	return open_entry(entry) && pread(entry->fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool copy_chunks(struct cache_entry *entry, uint8_t *contents, size_t first, size_t end)
{
	size_t start = chunk_start(entry, first);

	if (!read_exactly(entry, contents + start, chunk_start(entry, end) - start, sums_size(entry) + start))
		return false;
	for (size_t chunk = first; chunk < end; chunk++) {
		if (sum_of(entry, contents, chunk) != entry->sums[chunk])
			return false;
		entry->copied[chunk] = true;
	}
	return true;
}

bool cache_read(struct cache_entry *entry, uint8_t *contents, size_t offset, size_t size)
{
	size_t end = (offset + size + CACHE_CHUNK_SIZE - 1) / CACHE_CHUNK_SIZE;

	if (!entry->copied) {
		if (!read_exactly(entry, entry->sums, sums_size(entry), 0))
			return false;
		entry->copied = arena_array(entry->cache->arena, entry->chunks, bool);
	}
	for (size_t first = offset / CACHE_CHUNK_SIZE, next; first < end; first = next + 1) {
		for (next = first; next < end && !entry->copied[next];)
			next++;
		if (next > first && !copy_chunks(entry, contents, first, next))
			return false;
	}
	return true;
}

bool cache_can_write(const struct cache_entry *entry)
{
	const struct cache *cache = entry->cache;
	uint64_t size = sums_size(entry) + entry->size;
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
	for (size_t chunk = 0; chunk < entry->chunks; chunk++)
		entry->sums[chunk] = sum_of(entry, contents, chunk);
	writer_start(&out, fd);
	writer_bytes(&out, entry->sums, sums_size(entry));
	writer_bytes(&out, contents, entry->size);
	bool whole = writer_flush(&out);
	if (close(fd) != 0 || !whole || renameat(cache->folder, partial, cache->folder, entry->name) != 0)
		unlinkat(cache->folder, partial, 0);
	cache->written += sums_size(entry) + entry->size;
}
