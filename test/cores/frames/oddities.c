/* Crashes in the way that argv[1] names. */
#include "common.h"

static int (*volatile callback)(void);

NOINLINE int width(const int *box)
{
	return box[1] * 7;
}

NOINLINE int height(const int *box)
{
	return box[1] * 7;
}

static NOINLINE int notify(void)
{
	return callback() + 1;
}

static NOINLINE void give_up(void)
{
	abort();
}

static NOINLINE void finished(void)
{
	puts("this call has returned");
	KEEP(0);
}

/* No cycle folds this. */
static NOINLINE void wander(unsigned seed, int depth)
{
	seed = seed * 1103515245 + 12345;
	if (!depth) {
		*null_pointer = 1;
	} else if (seed >> 30 & 1) {
		wander(seed, depth - 1);
		KEEP(1);
	} else {
		wander(seed + 1, depth - 1);
		KEEP(2);
	}
}

#ifdef CONSTRUCTOR
static NOINLINE __attribute__((constructor)) void too_early(void)
{
	*null_pointer = 1;
}
#endif

int main(int argc, char **argv)
{
	int (*volatile measure)(const int *) = height;

	finished();
	if (strcmp(argv[1], "width") == 0)
		KEEP(width(null_pointer));
	if (strcmp(argv[1], "height") == 0)
		KEEP(height(null_pointer));
	if (strcmp(argv[1], "either") == 0)
		KEEP(measure(null_pointer));
	if (strcmp(argv[1], "call") == 0)
		KEEP(notify());
	if (strcmp(argv[1], "abort") == 0)
		give_up();
	if (strcmp(argv[1], "wander") == 0)
		wander(1, 30000);
	return argc;
}
