/* blocks WAY: fills the heap or misuses it, prints what it knows as "KEY VALUE", and dies. */
#include "common.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

enum {
	THREADS = 3,
	SLOTS = 3000,
	NAMES = 5000,
	NAME_SIZE = 376, /* which the random sizes leave out */
	FAST_SIZE = 40,
	CACHED_SIZE = 200,
	BINNED_SIZE = 2008,
	BEYOND_CACHE = 40,
};

static pthread_barrier_t all_done;

#define SAY(...) dprintf(STDOUT_FILENO, __VA_ARGS__)

static NOINLINE char *get(size_t size)
{
	return malloc(size);
}

static NOINLINE void put(void *block)
{
	free(block);
}

static NOINLINE void fill(void *block, int byte, size_t size)
{
	memset(block, byte, size);
}

static void churn(unsigned seed)
{
	void *slots[SLOTS] = {0};

	for (int i = 0; i < 3 * SLOTS; i++) {
		void **slot = &slots[rand_r(&seed) % SLOTS];
		size_t size = (size_t)(rand_r(&seed) % 1000
					       ? rand_r(&seed) % 8 ? rand_r(&seed) % 250 : 400 + rand_r(&seed) % 3000
					       : 140000);
		free(*slot);
		*slot = rand_r(&seed) % 3 ? malloc(size) : NULL;
	}
}

static void *churn_and_rest(void *seed)
{
	churn((unsigned)(long)seed);
	pthread_barrier_wait(&all_done);
	pause();
	return NULL;
}

static void rest(void)
{
#ifdef __GLIBC__
	char text[64];
#if __GLIBC_PREREQ(2, 33)
	struct mallinfo2 totals = mallinfo2();
#else
	struct mallinfo totals = mallinfo();
#endif
	/* dprintf would allocate. */
	int length = snprintf(text, sizeof text, "used %zu\nmapped %zu\n",
			      (size_t)totals.uordblks + (size_t)totals.hblkhd, (size_t)totals.hblks);
	if (write(STDOUT_FILENO, text, (size_t)length) != length)
		exit(1);
#endif
	abort();
}

/* Of the names that are freed again, some go to the tcache. */
static void hoard(void)
{
	static char *names[NAMES];
	pthread_attr_t small;
	pthread_t thread;

	for (int i = 0; i < NAMES; i++)
		snprintf(names[i] = get(NAME_SIZE), NAME_SIZE, "customer number %d", i);
	for (int i = 0; i < NAMES; i += 1000)
		put(names[i]);
	KEEP(get(1 << 20));
	KEEP(memalign(1 << 16, 1 << 20));
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 128 << 10);
	pthread_barrier_init(&all_done, NULL, THREADS + 1);
	for (long i = 0; i < THREADS; i++)
		pthread_create(&thread, &small, churn_and_rest, (void *)i);
	pthread_barrier_wait(&all_done);
	rest();
}

/* More than one heap of an arena can hold. */
static void *sprawl(void *unused)
{
	for (size_t i = 0; i < (sizeof(long) == 8 ? 700 : 40); i++)
		KEEP(get(100000));
	rest();
	return unused;
}

/* The main arena has to go on elsewhere. */
static void block_brk(void)
{
	KEEP(get(1));
	KEEP(mmap(sbrk(0), 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	for (int i = 0; i < 4 * NAMES; i++)
		KEEP(get(NAME_SIZE));
	rest();
}

/* Leaves a damaged heap, and returns a block that malloc will complain of. */
static char *damage(const char *way)
{
	size_t size = strstr(way, "cached") ? CACHED_SIZE : strstr(way, "fast") ? FAST_SIZE : BINNED_SIZE;
	char *others[BEYOND_CACHE];

	SAY("ready\n");
	for (int i = 0; i < BEYOND_CACHE; i++)
		others[i] = get(size);
	char *before = get(size), *block = get(size), *last = get(30000);
	size_t room = malloc_usable_size(before), last_room = malloc_usable_size(last);
	if (strcmp(way, "top") == 0)
		before = last, block = last + last_room + sizeof(size_t), room = last_room;
	SAY("before %p\nblock %p\n", (void *)before, (void *)block);
	if (strcmp(way, "overrun") == 0 || strcmp(way, "top") == 0) {
		fill(before, 'A', room + sizeof(size_t));
	} else if (strcmp(way, "one-byte") == 0) {
		fill(before, 'A', room);
		before[room] &= ~1;
	} else if (strcmp(way, "twice-fast") == 0) {
		for (int i = 0; i < BEYOND_CACHE; i++)
			put(others[i]);
		put(block), put(before), put(block);
	} else {
		put(block);
		fill(block, 'B', sizeof(void *));
	}
	return block;
}

struct order {
	struct order *next;
	long *total;
};

static NOINLINE long follow(struct order *order, int through_second)
{
	return through_second ? *order->total : (long)order->next->total;
}

static NOINLINE long call(long (***object)(void *))
{
	return (*object)[0](object) + 1;
}

static long use_after_free(const char *way)
{
	size_t size = strstr(way, "binned") ? BINNED_SIZE : FAST_SIZE;
	char *others[BEYOND_CACHE];

	for (int i = 0; i < BEYOND_CACHE; i++)
		others[i] = get(size);
	struct order *order = (struct order *)get(size);
	KEEP(get(30000));
	SAY("block %p\n", (void *)order);
	for (int i = 0; strstr(way, "fast") && i < BEYOND_CACHE; i++)
		put(others[i]);
	put(order);
	/* The innocent ones: the block is in use again with its old link, or only lies near another bad pointer. */
	if (strstr(way, "reused"))
		KEEP(get(size));
	if (strstr(way, "beside"))
		return follow((struct order *)0x7654320, (int)(long)order);
	return size == BINNED_SIZE ? call((void *)order) : follow(order, strstr(way, "second") != NULL);
}

int main(int argc, char **argv)
{
	const char *way = argv[1];
	pthread_t thread;

	if (strcmp(way, "hoard") == 0)
		hoard();
	if (strcmp(way, "sprawl") == 0 && pthread_create(&thread, NULL, sprawl, NULL) == 0)
		pause();
	if (strcmp(way, "no-brk") == 0)
		block_brk();
	if (strncmp(way, "use-", strlen("use-")) == 0)
		return (int)use_after_free(way) + 1;
	char *block = damage(way);
	if (argc > 2 && strcmp(way, "top") == 0)
		KEEP(get(100000));
	else if (argc > 2)
		put(block);
	abort();
}
