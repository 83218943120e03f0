/* crowd heap MIB: fills that much heap with small blocks. crowd ring N: N threads each wait for the next one's mutex.
 * It prints how many blocks or threads there are, and aborts. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	STACK_SIZE = 20 << 10,
	SMALLEST = 24,
	SIZES = 7,
	STEP = 16,
};

static pthread_mutex_t *mutexes;
static pthread_barrier_t all_hold;
static long count;

static void *take_two(void *own)
{
	pthread_mutex_lock(own);
	pthread_barrier_wait(&all_hold);
	pthread_mutex_lock(&mutexes[((pthread_mutex_t *)own - mutexes + 1) % count]);
	return NULL;
}

static void make_ring(void)
{
	pthread_attr_t small;
	pthread_t thread;

	mutexes = calloc((size_t)count, sizeof(pthread_mutex_t));
	pthread_barrier_init(&all_hold, NULL, (unsigned)count + 1);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	for (long i = 0; i < count; i++)
		if (pthread_create(&thread, &small, take_two, &mutexes[i]) != 0)
			exit(EXIT_FAILURE);
	pthread_barrier_wait(&all_hold);
	/* A mutex's word is 2 once it is waited for. */
	for (long i = 0; i < count; i++)
		while (__atomic_load_n((int *)&mutexes[i], __ATOMIC_RELAXED) != 2)
			usleep(1000);
	usleep(200000);
}

/* Each block points at the one before, and the sizes are in no order. */
static void fill_heap(long bytes)
{
	static void *volatile last;
	unsigned seed = 1;

	for (count = 0; bytes > 0; count++) {
		size_t size = SMALLEST + (size_t)(rand_r(&seed) % SIZES) * STEP;
		void **block = malloc(size);
		*block = last;
		last = block;
		bytes -= (long)(size + sizeof size);
	}
}

int main(int argc, char **argv)
{
	count = strtol(argv[argc - 1], NULL, 10);
	if (strcmp(argv[1], "ring") == 0)
		make_ring();
	else
		fill_heap(count << 20);
	dprintf(STDOUT_FILENO, "%ld\n", count);
	abort();
}
