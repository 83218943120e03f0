/* blame WAY: dies where the innermost frame, or the thread that takes the signal, is not the one to look at. */
#include "common.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

void pool_check(void);

static volatile int one = 1;
static char *volatile pointer;
static pthread_t first_thread;
static sem_t turn;

static NOINLINE void measure(void)
{
	KEEP(strlen(pointer)); /* @measure */
}

static NOINLINE void split(void)
{
	KEEP((int)remquo(one, 2, (int *)pointer)); /* @split */
}

static NOINLINE void give_up(void)
{
	abort();
}

/* The C library has a function of this name too. */
static NOINLINE void sysmalloc(void)
{
	abort();
}

static NOINLINE void bad_free(void)
{
	pointer = malloc(64);
	free(pointer + one); /* NOLINT */
	KEEP(0);
}

static NOINLINE void in_library(void)
{
	pool_check();
	KEEP(0);
}

static NOINLINE void at_exit(void)
{
	atexit(abort);
}

static void start(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	first_thread = pthread_self();
	pthread_create(&thread, NULL, function, argument);
}

static NOINLINE void *watch(void *unused)
{
	sem_wait(&turn);
	pthread_kill(first_thread, SIGABRT);
	pause();
	return unused;
}

static NOINLINE void spin(void)
{
	for (;;)
		KEEP(0);
}

static NOINLINE void watchdog(void)
{
	start(watch, NULL);
	sem_post(&turn);
	spin();
}

static NOINLINE void *idle(void *unused)
{
	pause();
	return unused;
}

static NOINLINE void kill_self(void)
{
	start(idle, NULL);
	kill(getpid(), SIGABRT);
	KEEP(0);
}

static NOINLINE void last_words(int number, siginfo_t *info, void *context)
{
	KEEP(number + (long)info + (long)context);
	__builtin_trap();
}

static NOINLINE void trap_after_fault(void)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = last_words, .sa_flags = SA_SIGINFO}, NULL);
	*pointer = 1;
}

static NOINLINE void trap_after_alarm(void)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = last_words, .sa_flags = SA_SIGINFO}, NULL);
	raise(SIGALRM);
	KEEP(0);
}

static NOINLINE void *second_check(void *unused)
{
	sem_wait(&turn);
	assert(one == 3);
	return unused;
}

/* The first thread to fail ends the process, but only once the second has left its message. */
static void take_turns(int number)
{
	static volatile int second_has_failed;

	KEEP(number);
	if (!pthread_equal(pthread_self(), first_thread)) {
		second_has_failed = 1;
		pause();
	}
	sem_post(&turn);
	while (!second_has_failed)
		usleep(1000);
}

static NOINLINE void first_check(void)
{
	assert(one == 2); /* @first_check */
}

static NOINLINE void two_checks(void)
{
	signal(SIGABRT, take_turns);
	start(second_check, NULL);
	first_check();
	KEEP(0);
}

int main(int argc, char **argv)
{
	sem_init(&turn, 0, 0);
#define WAY(function)                               \
	if (strcmp(argv[argc - 1], #function) == 0) \
	function()
	WAY(measure);
	WAY(split);
	WAY(give_up);
	WAY(sysmalloc);
	WAY(bad_free);
	WAY(in_library);
	WAY(at_exit);
	WAY(watchdog);
	WAY(kill_self);
	WAY(trap_after_fault);
	WAY(trap_after_alarm);
	WAY(first_check);
	WAY(two_checks);
	return 0;
}
