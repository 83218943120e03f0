// Deaths that other tools' parsers are particular about. The first argument picks one.
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

static int *volatile nowhere;

extern "C" __attribute__((weak, noinline)) void shown_as_markup()
{
	*nowhere = 1;
}

static int recurse(int depth) // NOLINT(misc-no-recursion)
{
	return nowhere ? 0 : recurse(depth + 1) + 1;
}

// The bits of `path` choose the calls, so that no two threads have the same stack.
static void descend(unsigned long path);
static pthread_barrier_t all_down;

static void turn_left(unsigned long path) // NOLINT(misc-no-recursion)
{
	descend(path);
}

static void turn_right(unsigned long path) // NOLINT(misc-no-recursion)
{
	descend(path);
}

static void descend(unsigned long path) // NOLINT(misc-no-recursion)
{
	if (path > 1)
		(path & 1 ? turn_left : turn_right)(path >> 1);
	pthread_barrier_wait(&all_down);
	for (;;)
		pause();
}

static void *worker(void *path)
{
	descend(reinterpret_cast<unsigned long>(path));
	return nullptr;
}

static void start_threads(unsigned count)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_barrier_init(&all_down, nullptr, count + 1);
	for (unsigned long i = 0; i < count; i++)
		if (pthread_create(&thread, &small, worker, reinterpret_cast<void *>(i + (1 << 12))))
			exit(1);
	pthread_barrier_wait(&all_down);
}

static void give_up()
{
	abort();
}

int main(int argc, char **argv)
{
	if (argc > 2)
		start_threads(static_cast<unsigned>(strtoul(argv[2], nullptr, 10)));
	if (strcmp(argv[1], "lambda") == 0)
		[](int value) { *nowhere = value; }(7);
	if (strcmp(argv[1], "abort") == 0)
		give_up();
	if (strcmp(argv[1], "overflow") == 0)
		return recurse(0);
	shown_as_markup();
}
