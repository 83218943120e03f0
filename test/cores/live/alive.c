/* alive MODE: stays alive for --pid. It prints "ready" once its threads stand where the mode has them. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum {
	LARGE_SIZE = 8 << 20
};

static pthread_barrier_t started;
static volatile sig_atomic_t signals;

static KEEP void doze(void)
{
	for (;;)
		pause();
}

static KEEP void *clerk(void *unused)
{
	prctl(PR_SET_NAME, "clerk");
	pthread_barrier_wait(&started);
	doze();
	return unused;
}

static KEEP void *errand(void *unused)
{
	return unused;
}

static KEEP void *dispatcher(void *unused)
{
	for (pthread_t thread; pthread_create(&thread, NULL, errand, NULL) == 0;)
		pthread_join(thread, NULL);
	abort();
	return unused;
}

/* The parent of a vfork() cannot be stopped until its child ends. */
static KEEP void *stuck(void *unused)
{
	/* NOLINTBEGIN(clang-analyzer-unix.Vfork) */
	if (vfork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		puts("ready");
		doze();
	}
	/* NOLINTEND(clang-analyzer-unix.Vfork) */
	return unused;
}

static KEEP void *relock(void *mutex)
{
	pthread_mutex_lock(mutex);
	pthread_barrier_wait(&started);
	pthread_mutex_lock(mutex);
	return NULL;
}

static void count_signal(int number)
{
	if (number == SIGRTMIN)
		signals++;
	else
		printf("signals %d\n", signals); /* NOLINT(bugprone-signal-handler): main only pauses */
}

static void start(unsigned count, void *(*run)(void *), void *argument, int waits)
{
	pthread_t thread;

	pthread_barrier_init(&started, NULL, count + 1);
	while (count--)
		pthread_create(&thread, NULL, run, argument);
	if (waits)
		pthread_barrier_wait(&started);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	setvbuf(stdout, NULL, _IONBF, 0);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	signal(SIGRTMIN, count_signal);
	signal(SIGRTMIN + 1, count_signal);
	if (strcmp(mode, "churn") == 0)
		start(3, dispatcher, NULL, 0);
	else if (strcmp(mode, "stuck") == 0)
		start(1, stuck, NULL, 0);
	else if (strcmp(mode, "far-mutex") == 0)
		start(1, relock, &((char *)calloc(1, LARGE_SIZE))[LARGE_SIZE / 2], 1);
	else if (strcmp(mode, "alone") != 0)
		start(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 2, clerk, NULL, 1);
	if (strcmp(mode, "stuck") != 0)
		puts("ready");
	if (strcmp(mode, "headless") == 0)
		pthread_exit(NULL);
	doze();
}
