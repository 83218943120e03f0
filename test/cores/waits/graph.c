/* graph SEED: threads that wait for each other at random, through locks of every kind. For each it prints
 * "wait TID KIND OWNER EXITED TIMED ADDRESS", where the owner is 0 unless the C library records it. */
#include "asleep.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

#ifdef __GLIBC__
#define IS_GLIBC 1
#else
#define IS_GLIBC 0
#define PTHREAD_MUTEX_ADAPTIVE_NP PTHREAD_MUTEX_NORMAL
#endif

enum {
	MAX_THREADS = 12,
	STACK_SIZE = 64 << 10,
};

enum way {
	NORMAL,
	ADAPTIVE,
	SHARED,
	ROBUST,
	INHERITING,
	RECURSIVE,
	CHECKING, /* the mutexes */
	TO_READ,
	TO_WRITE,
	STREAM,
	JOIN,
	BEHIND_READER,
	CONDITION,
	SEMAPHORE,
	BARRIER,
	ONCE,
	IN_READ,
	EXITS,
	WAYS
};

static struct actor {
	enum way way;
	int timed, is_joined;
	struct actor *target;
	pthread_t thread;
	int tid;
	volatile int waiting;

	/* It holds these. */
	pthread_mutex_t mutexes[TO_READ];
	pthread_rwlock_t written, read;
	FILE *stream;

	/* It may wait on these. */
	pthread_mutex_t guard;
	pthread_cond_t condition;
	sem_t semaphore;
	pthread_barrier_t barrier;
	int false_alarms;
} actors[MAX_THREADS];

static pthread_barrier_t all_hold;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static volatile int initializer;
static struct timespec tomorrow;
static int pipe_ends[2];

static void block(void)
{
	char byte;

	exit((int)read(pipe_ends[0], &byte, 1));
}

static void initialize(void)
{
	initializer = gettid();
	block();
}

static void *run_once(void *unused)
{
	pthread_once(&once, initialize);
	return unused;
}

static void wait_on_condition(struct actor *self)
{
	pthread_mutex_lock(&self->guard);
	for (;;) {
		self->waiting = self->tid;
		self->timed ? pthread_cond_timedwait(&self->condition, &self->guard, &tomorrow)
			    : pthread_cond_wait(&self->condition, &self->guard);
	}
}

static void *act(void *argument)
{
	struct actor *self = argument, *target = self->target;

	for (int i = 0; i < TO_READ; i++)
		pthread_mutex_lock(&self->mutexes[i]);
	pthread_mutex_lock(&self->mutexes[RECURSIVE]);
	pthread_rwlock_wrlock(&self->written);
	pthread_rwlock_rdlock(&self->read);
	flockfile(self->stream);
	self->tid = gettid();
	pthread_barrier_wait(&all_hold);
	if (self->way == EXITS)
		return NULL;
	if (self->way == CONDITION)
		wait_on_condition(self);
	pthread_rwlock_t *rwlock = self->way == BEHIND_READER ? &target->read : &target->written;
	self->waiting = self->tid;
	if (self->way < TO_READ)
		self->timed ? pthread_mutex_timedlock(&target->mutexes[self->way], &tomorrow)
			    : pthread_mutex_lock(&target->mutexes[self->way]);
	else if (self->way == TO_READ)
		self->timed ? pthread_rwlock_timedrdlock(rwlock, &tomorrow) : pthread_rwlock_rdlock(rwlock);
	else if (self->way == TO_WRITE || self->way == BEHIND_READER)
		self->timed ? pthread_rwlock_timedwrlock(rwlock, &tomorrow) : pthread_rwlock_wrlock(rwlock);
	else if (self->way == STREAM)
		flockfile(target->stream);
	else if (self->way == JOIN)
		self->timed ? pthread_timedjoin_np(target->thread, NULL, &tomorrow)
			    : pthread_join(target->thread, NULL);
	else if (self->way == SEMAPHORE)
		self->timed ? sem_timedwait(&self->semaphore, &tomorrow) : sem_wait(&self->semaphore);
	else if (self->way == BARRIER)
		pthread_barrier_wait(&self->barrier);
	else if (self->way == ONCE)
		pthread_once(&once, initialize);
	else
		block();
	dprintf(STDOUT_FILENO, "the wait of kind %d has ended\n", self->way);
	_exit(1);
}

static void make_locks(struct actor *actor)
{
	static const int types[TO_READ] = {[ADAPTIVE] = PTHREAD_MUTEX_ADAPTIVE_NP,
					   [RECURSIVE] = PTHREAD_MUTEX_RECURSIVE,
					   [CHECKING] = PTHREAD_MUTEX_ERRORCHECK};
	pthread_mutexattr_t attributes;

	for (int i = 0; i < TO_READ; i++) {
		pthread_mutexattr_init(&attributes);
		pthread_mutexattr_settype(&attributes, types[i]);
		pthread_mutexattr_setpshared(&attributes, i == SHARED);
		pthread_mutexattr_setrobust(&attributes, i == ROBUST);
		pthread_mutexattr_setprotocol(&attributes, i == INHERITING ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
		pthread_mutex_init(&actor->mutexes[i], &attributes);
	}
	actor->stream = fdopen(pipe_ends[0], "r");
	sem_init(&actor->semaphore, (int)(random() % 2), 0);
	pthread_barrier_init(&actor->barrier, NULL, 2 + (unsigned)(random() % 5));
	actor->false_alarms = (int)(random() % 4);
}

/* Whether the thread would block, and not get the lock or an error. */
static int would_block(const struct actor *self)
{
	const struct actor *target = self->target;

	if (!IS_GLIBC && (self->way == STREAM || self->way == INHERITING))
		return 0;
	if (self->way == JOIN)
		return target != self && target->way != EXITS && !target->is_joined &&
		       !(target->way == JOIN && target->target == self);
	if (self->way <= JOIN && target == self)
		return self->way <= INHERITING;
	/* The kernel, or musl, takes some locks from a thread that exits; and the next thread may get its descriptor.
	 */
	return target->way != EXITS || self->way > JOIN ||
	       (self->way != ROBUST && self->way != INHERITING && self->way != STREAM &&
		(IS_GLIBC || self->way < ROBUST));
}

static void choose(struct actor *self, long count)
{
	do {
		self->way = random() % 4 ? random() % BEHIND_READER : random() % EXITS;
		self->target = &actors[random() % count];
	} while (!would_block(self));
	self->target->is_joined |= self->way == JOIN;
	self->timed = random() % 8 == 0 && self->way != INHERITING && self->way != STREAM && self->way < BARRIER;
}

static void describe(struct actor *self)
{
	static const char *const kinds[WAYS] = {[TO_READ] = "rwlock", "rwlock",    "mutex",   "join", "rwlock",
						"condition",          "semaphore", "barrier", "once", "none"};
	struct actor *target = self->target;
	void *addresses[WAYS] = {[TO_READ] = &target->written,
				 &target->written,
				 NULL,
				 NULL,
				 &target->read,
				 &self->condition,
				 &self->semaphore,
				 IS_GLIBC ? &self->barrier : NULL,
				 &once};
	int recorded = self->way == JOIN || (IS_GLIBC ? self->way < JOIN : self->way >= ROBUST && self->way < TO_READ);

	/* The owner of a lock that processes share may be elsewhere. */
	recorded &= self->way != SHARED || target->way != EXITS;
	dprintf(STDOUT_FILENO, "wait %d %s %d %d %d %#lx\n", self->tid,
		self->way < TO_READ ? "mutex" : kinds[self->way], recorded ? target->tid : 0,
		recorded && target->way == EXITS, self->timed,
		(unsigned long)(self->way < TO_READ ? &target->mutexes[self->way] : addresses[self->way]));
}

/* Each signal moves a condition on to its other group of waiters. */
static void settle(struct actor *actor)
{
	await_sleep(&actor->waiting);
	for (int i = 0; actor->way == CONDITION && i < actor->false_alarms; i++) {
		actor->waiting = 0;
		pthread_cond_signal(&actor->condition);
		await_sleep(&actor->waiting);
	}
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;

	srandom((unsigned)strtoul(argv[argc - 1], NULL, 10));
	long count = 2 + random() % (MAX_THREADS - 1);
	tomorrow.tv_sec = time(NULL) + 86400;
	if (pipe(pipe_ends) != 0)
		return 1;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	pthread_barrier_init(&all_hold, NULL, (unsigned)count + 1);
	pthread_create(&thread, &small, run_once, NULL);
	await_sleep(&initializer);
	for (long i = 0; i < count; i++)
		actors[i].way = random() % 10 ? NORMAL : EXITS;
	for (long i = 0; i < count; i++) {
		make_locks(&actors[i]);
		actors[i].target = &actors[i];
		if (actors[i].way != EXITS)
			choose(&actors[i], count);
		pthread_create(&actors[i].thread, &small, act, &actors[i]);
	}
	pthread_barrier_wait(&all_hold);
	for (long i = 0; i < count; i++) {
		if (actors[i].way != EXITS) {
			settle(&actors[i]);
			describe(&actors[i]);
			continue;
		}
		while (syscall(SYS_tgkill, getpid(), actors[i].tid, 0) == 0)
			usleep(1000);
	}
	raise(SIGQUIT);
	return 0;
}
