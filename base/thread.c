#include "base/thread.h"

#include <sched.h>

/* Linux often queues a new thread on its creator's processor, and moves it to an idle one only when the work is nearly
 * done. So the thread is kept off that processor. */
static void keep_apart(pthread_attr_t *attributes)
{
	int own = sched_getcpu();
	cpu_set_t allowed;

	if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
		return;
	CPU_CLR((size_t)own, &allowed);
	pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
	pthread_attr_t attributes;

	if (pthread_attr_init(&attributes) != 0)
		return false;
	keep_apart(&attributes);
	bool started = pthread_create(thread, &attributes, run, data) == 0;
	pthread_attr_destroy(&attributes);
	return started;
}
