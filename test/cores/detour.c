/* detour callback|vdso|last: stacks through code that is not the program's own, or that ends with a call. */
#include "common.h"

#include <time.h>

static NOINLINE int compare(const void *left, const void *right)
{
	return *null_pointer + (left < right);
}

static NOINLINE void sort(void)
{
	int numbers[8] = {0};

	qsort(numbers, 8, sizeof *numbers, compare);
	KEEP(numbers);
}

static NOINLINE void read_clock(void)
{
	KEEP(clock_gettime(CLOCK_REALTIME_COARSE, (struct timespec *)(null_pointer + 2)));
}

static NOINLINE _Noreturn void quit(void)
{
	abort(); /* @quit */
}

/* The return address of its call is the first byte behind it. */
static NOINLINE void ends_with_call(void)
{
	quit(); /* @ends_with_call */
}

int main(int argc, char **argv)
{
	const char *mode = argv[argc - 1];

	if (strcmp(mode, "callback") == 0)
		sort();
	if (strcmp(mode, "vdso") == 0)
		read_clock();
	if (strcmp(mode, "last") == 0)
		ends_with_call();
	return 0;
}
