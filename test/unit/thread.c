#include "base/thread.h"

#include "test/support/check.h"

#include <sched.h>

static void *count_processors(void *count)
{
	cpu_set_t allowed;

	*(int *)count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
	return NULL;
}

TEST(a_second_thread_leaves_one_processor_to_the_first_unless_that_is_all)
{
	int first, second = 0;
	pthread_t thread;

	count_processors(&first);
	CHECK(thread_start(&thread, count_processors, &second));
	pthread_join(thread, NULL);
	CHECK(second == (first > 1 ? first - 1 : 1));
}
