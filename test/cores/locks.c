/* locks [inherit] N: N threads each hold one mutex and wait for the next, and one more waits outside that ring. */
#include "asleep.h"

#include <signal.h>

enum {
	MAX_RING = 4
};

static pthread_mutex_t mutexes[MAX_RING];
static pthread_barrier_t all_hold_one;
static volatile int ids[MAX_RING + 1];
static long ring;

static void *transfer(void *argument)
{
	long index = (long)argument;

	if (index < ring)
		pthread_mutex_lock(&mutexes[index]);
	pthread_barrier_wait(&all_hold_one);
	ids[index] = gettid();
	pthread_mutex_lock(&mutexes[(index + 1) % ring]);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, argc > 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
	for (int i = 0; i < MAX_RING; i++)
		pthread_mutex_init(&mutexes[i], &attributes);
	ring = strtol(argv[argc - 1], NULL, 10);
	pthread_barrier_init(&all_hold_one, NULL, (unsigned)ring + 1);
	for (long i = 0; i <= ring; i++)
		pthread_create(&thread, NULL, transfer, (void *)i);
	for (long i = 0; i <= ring; i++) {
		await_sleep(&ids[i]);
		dprintf(STDOUT_FILENO, "%s %d\n", i < ring ? "ring" : "outside", ids[i]);
	}
	raise(SIGQUIT);
	return 0;
}
