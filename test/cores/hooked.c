/* hooked [unlink | leave | wait] [ARGUMENT...]: a process with a named thread, which crashes.
 * It first deletes its own file, or ends its main thread; or it prints a line and waits instead. */
#include "common.h"

#include <pthread.h>
#include <sys/prctl.h>

static pthread_barrier_t named;
static pthread_t main_thread;

static NOINLINE void fault(void)
{
	*null_pointer = 1;
}

static void *idle(void *leaving)
{
	prctl(PR_SET_NAME, "night shift");
	pthread_barrier_wait(&named);
	if (leaving) {
		pthread_join(main_thread, NULL);
		fault();
	}
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	main_thread = pthread_self();
	pthread_barrier_init(&named, NULL, 2);
	pthread_create(&thread, NULL, idle, strcmp(mode, "leave") == 0 ? argv : NULL);
	pthread_barrier_wait(&named);
	if (strcmp(mode, "leave") == 0)
		pthread_exit(NULL);
	if (strcmp(mode, "unlink") == 0)
		unlink(argv[0]);
	if (strcmp(mode, "wait") == 0) {
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		puts("ready");
		fflush(stdout);
		pause();
	}
	fault();
	return 0;
}
