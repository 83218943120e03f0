/* Three threads and a heap that no stack needs. The crash is in a handler on another stack. */
#include "common.h"

#include <pthread.h>
#include <signal.h>

enum {
	HEAP_SIZE = 4 << 20,
	MARGIN = 64 * 1024,
};

static pthread_barrier_t started;

static NOINLINE void *idle(void *unused)
{
	char large[3 * 4096];

	KEEP(large);
	pthread_barrier_wait(&started);
	for (;;)
		pause();
	return unused;
}

static NOINLINE void on_signal(int number)
{
	*null_pointer = number;
}

static NOINLINE void wait_for_signal(void)
{
	usleep(50000);
	raise(SIGUSR1);
	KEEP(0);
}

int main(void)
{
	char *heap = malloc(HEAP_SIZE);
	stack_t other = {.ss_sp = malloc(MARGIN), .ss_size = MARGIN};
	pthread_t thread;

	/* In lower case here, so that the program's own file does not hold the word. */
	for (size_t i = MARGIN; i < HEAP_SIZE - MARGIN; i += 1024)
		for (size_t letter = 0; letter < 7; letter++)
			((volatile char *)heap)[i + letter] =
				(char)(((const volatile char *)"hoarded")[letter] - 'a' + 'A');
	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&thread, NULL, idle, NULL);
	pthread_create(&thread, NULL, idle, NULL);
	pthread_barrier_wait(&started);
	sigaltstack(&other, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
	wait_for_signal();
	KEEP(heap);
	return 0;
}
