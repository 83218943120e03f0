/* A crash in a signal handler, while another thread sleeps. With LIBRARY defined, this is the library that it goes
 * through. */
#include "asleep.h"

#include <signal.h>

void library_call(void (*callback)(void));

#ifdef LIBRARY
static NOINLINE void nameless(void (*callback)(void))
{
	callback();
	KEEP(callback);
}

void library_call(void (*callback)(void))
{
	nameless(callback);
	KEEP(callback);
}
#else
static volatile int sleeper_id;

ALWAYS_INLINE void store(int value)
{
	*null_pointer = value; /* @store */
}

static NOINLINE void on_signal(int number)
{
	store(number); /* @on_signal */
}

static NOINLINE void notify(void)
{
	raise(SIGUSR1); /* @notify */
}

static NOINLINE void *sleeper(void *argument)
{
	sleeper_id = gettid();
	pause(); /* @sleeper */
	return argument;
}

int main(void)
{
	pthread_t thread;

	signal(SIGUSR1, on_signal);
	pthread_create(&thread, NULL, sleeper, NULL);
	await_sleep(&sleeper_id);
	library_call(notify); /* @main */
	return 0;
}
#endif
