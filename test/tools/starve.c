/* starve CORE PROGRAM: makes the report again and again, and has each allocation fail in turn. The linker sends
 * malloc, calloc and realloc here. Prints how many allocations a run makes, and how many runs said "out of memory".
 * A crash, or a leak under the sanitizers, is what this looks for. */
#include "test/support/whole_run.h"

#include "core/byte_source.h"
#include "locate/files.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_ulong allocations;
static unsigned long doomed; /* counts from 1 */

static bool fails(void)
{
	return ++allocations == doomed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap dictates these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size)
{
	return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
	return fails() ? NULL : __real_realloc(old, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static struct bytes load(struct arena *arena, const char *path)
{
	int fd = files_open_regular(NULL, path);

	return fd < 0 ? (struct bytes){0}
		      : byte_source_load(arena, byte_source_of_file(arena, fd, (uint64_t)lseek(fd, 0, SEEK_END)), 0,
					 UINT64_MAX);
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	unsigned long exhausted = 0;

	if (argc != 3)
		return 2;
	struct whole_run run = {.core = load(&arena, argv[1]), .binary = load(&arena, argv[2])};
	allocations = 0;
	bool works = whole_run(&run) && run.reported;
	unsigned long total = allocations;
	for (doomed = 1; works && doomed <= total; doomed++) {
		allocations = 0;
		exhausted += !whole_run(&run);
	}
	printf("%lu %lu\n", total, exhausted);
	arena_free(&arena);
	return !works;
}
