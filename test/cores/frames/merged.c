/* Threads whose stacks share one mapping, as they do where guards are markers in the page table.
 *   deep:  24 threads wait 3 MiB deep, and main faults.
 *   wiped: one thread overwrites its return addresses and faults, while the thread above it waits in the same function.
 */
#include "common.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	THREADS = 24,
	STACK_SIZE = 4 << 20,
	DEPTH = 48,
	FRAME_SIZE = 64 << 10,
};

static pthread_barrier_t ready;

static NOINLINE void wait_here(void)
{
	pthread_barrier_wait(&ready);
	pause();
	KEEP(0);
}

static NOINLINE void descend(int depth)
{
	char room[FRAME_SIZE];

	KEEP(memset(room, depth, sizeof room));
	if (depth > 1)
		descend(depth - 1);
	else
		wait_here();
	KEEP(room);
}

static NOINLINE void *diver(void *unused)
{
	descend(DEPTH);
	KEEP(unused);
	return NULL;
}

static NOINLINE void handle(const volatile char *top)
{
	volatile char name[16];

	if (!top)
		wait_here();
	volatile char *volatile first = name;
	for (volatile char *byte = first; byte < top; byte++)
		*byte = 'A';
	*null_pointer = 1;
}

static NOINLINE void *reader(void *unused)
{
	handle(NULL);
	KEEP(unused);
	return NULL;
}

static NOINLINE void *writer(void *unused)
{
	handle((char *)__builtin_frame_address(0) + 256);
	KEEP(unused);
	return NULL;
}

static pthread_t start(char *stack, void *(*function)(void *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, STACK_SIZE);
	pthread_create(&thread, &attributes, function, NULL);
	return thread;
}

int main(int argc, char **argv)
{
	bool deep = argc > 1 && strcmp(argv[1], "deep") == 0;
	size_t count = deep ? THREADS : 2;
	char *stacks = mmap(NULL, count * STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	pthread_barrier_init(&ready, NULL, deep ? THREADS + 1 : 2);
	for (size_t i = !deep; i < count; i++)
		start(stacks + i * STACK_SIZE, deep ? diver : reader);
	pthread_barrier_wait(&ready);
	if (!deep)
		pthread_join(start(stacks, writer), NULL);
	*null_pointer = 1;
	return 0;
}
