/* driver HEAP_MIB [LIBRARY_COUNT] <PLANS: runs each plan in a thread, where it ends by waiting. The first plan, which
 * the main thread runs last, ends in a crash. The input is 32-bit words: each plan's length, and then the plan. */
#include "stage.h"

#include <dlfcn.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	ENDINGS = 8, /* the stages of the lowest numbers */
	MAX_STAGES = 1 << 16,
	STACK_SIZE = 32 << 10,
	PIECE_SIZE = 96 << 10,
	SETTLE_MICROSECONDS = 100000,
};

struct node {
	struct node *next;
	unsigned long key;
	char label[48];
};

static atomic_uint waiting;
static int *volatile null_pointer;
static struct node *volatile heap;

static long end_in_crash(const unsigned *plan)
{
	return *null_pointer = (int)*plan;
}

static long end_in_poll(const unsigned *plan)
{
	waiting++;
	return poll(NULL, 0, -1) + *plan;
}

static long end_in_sleep(const unsigned *plan)
{
	waiting++;
	return sleep(3600) + *plan;
}

static long end_in_semaphore(const unsigned *plan)
{
	sem_t empty;

	sem_init(&empty, 0, 0);
	waiting++;
	return sem_wait(&empty) + *plan;
}

static long end_in_condition(const unsigned *plan)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&mutex);
	waiting++;
	return pthread_cond_wait(&condition, &mutex) + *plan;
}

stage *stages[MAX_STAGES] = {end_in_crash, end_in_poll, end_in_sleep, end_in_semaphore, end_in_condition};

void enlist(const char *unit, stage *const *functions, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		stages[ENDINGS + strtoul(unit + 1, NULL, 10) * count + i] = functions[i];
}

/* Pointers, random keys and text, which compress about as a real heap does. */
static void fill_heap(size_t size)
{
	unsigned long key = 1;

	for (size_t done = 0; done < size; done += PIECE_SIZE) {
		struct node *nodes = malloc(PIECE_SIZE);
		if (!nodes)
			err(1, "the heap");
		for (size_t i = 0; i < PIECE_SIZE / sizeof *nodes; i++) {
			key ^= key << 7, key ^= key >> 9;
			nodes[i] = (struct node){heap, key, "session of a customer"};
			nodes[i].label[key % 16] = '#';
			heap = &nodes[i];
		}
	}
}

static void load_libraries(unsigned long count)
{
	char path[64];

	for (unsigned long i = 0; i < count; i++) {
		snprintf(path, sizeof path, "q%05lu.so", i);
		if (!dlopen(path, RTLD_NOW))
			errx(1, "%s", dlerror());
	}
}

static unsigned *read_plan(void)
{
	unsigned length, *plan;

	if (fread(&length, sizeof length, 1, stdin) != 1)
		return NULL;
	if (!(plan = calloc(length, sizeof *plan)) || fread(plan, sizeof *plan, length, stdin) != length)
		errx(1, "a plan is cut short");
	return plan;
}

static void *follow(void *plan)
{
	stages[*(unsigned *)plan / 2](plan);
	return plan;
}

int main(int argc, char **argv)
{
	unsigned *fatal = read_plan(), threads = 0;
	pthread_attr_t attributes;
	pthread_t thread;

	fill_heap(argc > 1 ? strtoul(argv[1], NULL, 10) << 20 : 0);
	load_libraries(argc > 2 ? strtoul(argv[2], NULL, 10) : 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (unsigned *plan; (plan = read_plan()); threads++)
		if (pthread_create(&thread, &attributes, follow, plan) != 0)
			errx(1, "cannot start thread %u", threads);
	do
		usleep(SETTLE_MICROSECONDS);
	while (waiting < threads);
	usleep(SETTLE_MICROSECONDS);
	return !fatal || !follow(fatal);
}
