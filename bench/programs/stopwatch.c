/* A process of 100 threads that times its own pauses. For each line of input it prints how many seconds it has stood
 * still since the one before. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum {
	IDLE_THREADS = 98,
	TICK_NS = 100000,
	LEAST_PAUSE_NS = 500000,
};

static atomic_llong paused_ns;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void *tick(void *unused)
{
	for (long long last = now();;) {
		nanosleep(&(struct timespec){.tv_nsec = TICK_NS}, NULL);
		long long gap = now() - last;
		last += gap;
		paused_ns += gap > LEAST_PAUSE_NS ? gap : 0;
	}
	return unused;
}

static void *idle(void *unused)
{
	for (;;)
		pause();
	return unused;
}

int main(void)
{
	pthread_t thread;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	pthread_create(&thread, NULL, tick, NULL);
	for (int i = 0; i < IDLE_THREADS; i++)
		pthread_create(&thread, NULL, idle, NULL);
	while (getchar() != EOF) {
		usleep(10000);
		printf("%f\n", (double)atomic_exchange(&paused_ns, 0) / 1e9);
		fflush(stdout);
	}
}
