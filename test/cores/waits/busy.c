/* busy WAY: a healthy program that never rests, and that cannot deadlock. It prints a line once it runs.
 *
 * recursive: one recursive mutex.  ordered: two mutexes in a fixed order.  mixed: every kind of lock, and malloc.
 * alone: malloc in one thread, which takes no lock. */
#include "common.h"

#include <pthread.h>
#include <sched.h>

enum {
	THREADS = 4,
	SLOTS = 200,
};

static pthread_mutex_t recursive, inheriting, first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static void *volatile passed;
static char way;

static void allocate(void **slots, unsigned *seed)
{
	for (int i = 0; i < 50; i++) {
		void **slot = &slots[rand_r(seed) % SLOTS];
		size_t size = (size_t)(rand_r(seed) % 500 ? rand_r(seed) % (i % 2 ? 100 : 3000) : 150000) + 1;
		if (i % 5 == 0) {
			*slot = realloc(*slot, size);
		} else {
			free(i % 7 ? *slot : __atomic_exchange_n(&passed, *slot, __ATOMIC_ACQ_REL));
			*slot = i % 11 ? malloc(size) : aligned_alloc(64, (size + 63) / 64 * 64);
		}
		memset(*slot, 'x', size < 300 ? size : 300);
	}
}

static void hold(pthread_mutex_t *outer, pthread_mutex_t *inner, unsigned *seed)
{
	pthread_mutex_lock(outer);
	pthread_mutex_lock(inner);
	if (rand_r(seed) % 64 == 0)
		sched_yield();
	pthread_mutex_unlock(inner);
	pthread_mutex_unlock(outer);
}

static void *come_and_go(void *seed)
{
	hold(&inheriting, &second, seed);
	return NULL;
}

static void *work(void *argument)
{
	unsigned seed = (unsigned)(long)argument + (unsigned)getpid();
	void *slots[SLOTS] = {0};
	pthread_attr_t small;
	pthread_t guest;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 << 10);
	for (;;) {
		if (way == 'r' || way == 'o')
			hold(way == 'r' ? &recursive : &first, way == 'r' ? &recursive : &second, &seed);
		else
			allocate(slots, &seed);
		if (way != 'm' || rand_r(&seed) % 4)
			continue;
		rand_r(&seed) % 2 ? pthread_rwlock_rdlock(&rwlock) : pthread_rwlock_wrlock(&rwlock);
		hold(&first, &inheriting, &seed);
		if (rand_r(&seed) % 8 == 0 && pthread_create(&guest, &small, come_and_go, &seed) == 0)
			pthread_join(guest, NULL);
		pthread_rwlock_unlock(&rwlock);
	}
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t attributes;
	pthread_attr_t small;
	pthread_t thread;

	way = argv[argc - 1][0];
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&recursive, &attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_NORMAL);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting, &attributes);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 << 10);
	for (long i = 1; way != 'a' && i < THREADS; i++)
		pthread_create(&thread, &small, work, (void *)i);
	dprintf(STDOUT_FILENO, "running\n");
	work(NULL);
}
