#include "symbolize/cache.h"

#include "test/support/check.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	SIZE = 3 * CACHE_CHUNK_SIZE + 100,
	LIMIT = 3 * SIZE + 100
};

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

static void remove_all(void *folder)
{
	nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static const char *new_folder(struct arena *arena)
{
	char *folder = mkdtemp(arena_printf(arena, "%s/cache-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));

	CHECK(folder);
	arena_defer(arena, remove_all, folder);
	return folder;
}

static const char *file_of(struct arena *arena, const char *folder, const char *name)
{
	return arena_printf(arena, "%s/corewalk-v3-%s", folder, name);
}

static void fill(uint8_t contents[SIZE], const char *name)
{
	for (uint64_t i = 0, seed = (uint8_t)*name; i < SIZE; i++)
		contents[i] = (uint8_t)check_random(&seed);
}

/* Each of these two is a run of its own. */
static void store(const char *folder, const char *name)
{
	struct arena run = {0};
	uint8_t contents[SIZE];

	fill(contents, name);
	cache_write(cache_entry(cache_open(&run, folder, LIMIT), name, SIZE), contents);
	arena_free(&run);
}

static bool has(const char *folder, const char *name, size_t offset, size_t size)
{
	struct arena run = {0};
	struct cache_entry *entry = cache_entry(cache_open(&run, folder, LIMIT), name, SIZE);
	const uint8_t *contents = cache_map(entry);
	bool found = contents && cache_check(entry, offset, size);
	uint8_t expected[SIZE];

	fill(expected, name);
	CHECK(!found || memcmp(contents + offset, expected + offset, size) == 0);
	arena_free(&run);
	return found;
}

TEST(a_damaged_chunk_is_a_miss_and_the_others_are_not)
{
	const char *folder = new_folder(arena);

	CHECK(!has(folder, "a", 0, SIZE));
	store(folder, "a");
	CHECK(has(folder, "a", 0, SIZE));
	int fd = open(file_of(arena, folder, "a"), O_WRONLY);
	arena_defer_close(arena, fd);
	CHECK_EQUAL(pwrite(fd, "damage", 6, CACHE_CHUNK_SIZE + 1000), 6);
	CHECK(has(folder, "a", 0, CACHE_CHUNK_SIZE));
	CHECK(!has(folder, "a", CACHE_CHUNK_SIZE - 1, 2));
	CHECK(has(folder, "a", SIZE - 200, 200));
}

TEST(an_entry_under_another_name_is_a_miss)
{
	const char *folder = new_folder(arena);

	store(folder, "a");
	CHECK_EQUAL(rename(file_of(arena, folder, "a"), file_of(arena, folder, "b")), 0);
	CHECK(!has(folder, "b", 0, 1));
}

TEST(past_the_limit_the_least_recently_used_entry_goes_and_no_other_file)
{
	const char *folder = new_folder(arena), *names[] = {"a", "b", "c"};
	const char *foreign = arena_printf(arena, "%s/notes", folder);

	close(open(foreign, O_CREAT | O_WRONLY, 0600));
	utimensat(AT_FDCWD, foreign, (struct timespec[2]){0}, 0);
	for (unsigned i = 0; i < COUNT_OF(names); i++) {
		store(folder, names[i]);
		utimensat(AT_FDCWD, file_of(arena, folder, names[i]), (struct timespec[]){{0}, {.tv_sec = 1 + (int)i}},
			  0);
	}
	CHECK(has(folder, "a", 0, 1));
	store(folder, "d");
	CHECK(has(folder, "a", 0, 1) && !has(folder, "b", 0, 1) && has(folder, "c", 0, 1) && has(folder, "d", 0, 1));
	CHECK_EQUAL(access(foreign, F_OK), 0);
	CHECK(!cache_entry(cache_open(arena, folder, LIMIT), "large", LIMIT));
}

TEST(an_entry_that_is_cut_short_is_a_miss)
{
	const char *folder = new_folder(arena);

	store(folder, "a");
	CHECK_EQUAL(truncate(file_of(arena, folder, "a"), CACHE_CHUNK_SIZE), 0);
	CHECK(!has(folder, "a", 0, 1));
}

TEST(entries_hold_no_descriptors_and_writing_to_one_leaves_its_file_alone)
{
	const char *folder = new_folder(arena);
	struct cache *cache = cache_open(arena, folder, LIMIT);

	store(folder, "a");
	memset(cache_map(cache_entry(cache, "a", SIZE)), 0, SIZE);
	int before = dup(0);
	close(before);
	CHECK(cache_map(cache_entry(cache, "a", SIZE)));
	int after = dup(0);
	close(after);
	CHECK_EQUAL(after, before);
	CHECK(has(folder, "a", 0, SIZE));
}
