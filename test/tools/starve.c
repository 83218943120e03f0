/* Has allocations fail. A crash, or something that is still held afterwards, is what this looks for.
 *
 * starve --each CORE PROGRAM makes the report again and again, and has each allocation fail in turn. It prints how many
 * allocations a run makes, and how many runs said "out of memory".
 *
 * starve [OPTION...] CORE... reports on each core once, with the host's binaries and the options before it. At each
 * place in the code that allocates, a child process goes on without the memory. So the work grows with the code, and
 * not with the cores. It prints how many places each core added.
 *
 * The linker sends malloc, calloc, realloc and thread_start here. */

/* An arena that calls malloc for every object. */
#undef ARENA_SHARED_SIZE
#define ARENA_SHARED_SIZE 0
#include "base/arena.c" /* NOLINT(bugprone-suspicious-include) */

#include "base/map.h"
#include "base/text.h"
#include "base/thread.h"
#include "test/support/whole_run.h"

#include <err.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PLACE_FRAMES = 7, /* of which this program and the arena have three to six */
	MAX_PLACES = 1 << 15,
	WATCHED_DESCRIPTORS = 64,
};

static atomic_ulong allocations;
static unsigned long doomed; /* counts from 1 */

static struct map_entry place_entries[2 * MAX_PLACES];
static struct map places = {.entries = place_entries, .room = COUNT_OF(place_entries)};
static bool forking, is_child;

static bool fork_at_new_place(void)
{
	void *frames[PLACE_FRAMES];
	int count = backtrace(frames, PLACE_FRAMES), status = 0;
	uint64_t place = map_key(frames, (size_t)count * sizeof *frames);
	struct map_entry *entry = map_probe(&places, place);

	if (entry->value || places.count == MAX_PLACES)
		return false;
	*entry = (struct map_entry){place, entry};
	places.count++;
	pid_t child = fork();
	is_child = child == 0;
	if (!is_child && (child < 0 || waitpid(child, &status, 0) != child || status != 0)) {
		backtrace_symbols_fd(frames, count, STDERR_FILENO);
		errx(EXIT_FAILURE, "status %#x after this allocation failed", (unsigned)status);
	}
	return is_child;
}

static bool fails(void)
{
	return forking ? !is_child && fork_at_new_place() : ++allocations == doomed;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap dictates these names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
__typeof__(thread_start) __real_thread_start;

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

bool __wrap_thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
	return !forking && __real_thread_start(thread, run, data);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int starve_each(const char *core, const char *program)
{
	struct whole_run run = {.core = whole_run_load(core), .binary = whole_run_load(program)};
	unsigned long exhausted = 0;
	bool works = whole_run(&run) && run.reported;
	unsigned long total = allocations;

	for (doomed = 1; works && doomed <= total; doomed++) {
		allocations = 0;
		exhausted += !whole_run(&run);
	}
	printf("%lu %lu\n", total, exhausted);
	return !works;
}

/* The system's debug files would make each child large. */
static int open_binary(void *context, enum files_origin origin, const char *path)
{
	(void)context, (void)origin;
	errno = ENOENT;
	return text_begins_with(path, "/usr/lib/debug") ? -1 : files_open_regular(NULL, path);
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static void starve_places(const char *core, char **options)
{
	struct whole_run run = {
		.core = whole_run_load(core), .arguments = (const char *const *)options, .open = open_binary};
	size_t earlier_places = places.count;
	int descriptors = count_descriptors();

	forking = true;
	bool finished = whole_run(&run);
	if (count_descriptors() != descriptors)
		errx(EXIT_FAILURE, "%s: a descriptor was left open", core);
	if (is_child)
		_exit(EXIT_SUCCESS);
	if (!finished || !run.reported)
		errx(EXIT_FAILURE, "%s gives no report", core);
	printf("%s %zu\n", core, places.count - earlier_places);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc == 4 && strcmp(argv[1], "--each") == 0)
		return starve_each(argv[2], argv[3]);
	for (int first = 1, i = 1; i < argc; i++) {
		const char *word = argv[i];
		if (*word == '-')
			continue;
		argv[i] = NULL;
		starve_places(word, argv + first);
		first = i + 1;
	}
	return EXIT_SUCCESS;
}
