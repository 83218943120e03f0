/* A deep stack whose frames are full of stale return addresses. Each level first runs functions that return, named
 * stale_*, and the next level's unwritten array then covers what they left. */
#include "common.h"

typedef int level(int);

static NOINLINE int stale_even(int depth);

static NOINLINE int stale_odd(int depth)
{
	char unwritten[40];
	int result = stale_even(depth - 1);

	KEEP(unwritten);
	return result + 1;
}

static NOINLINE int stale_even(int depth)
{
	int result = depth > 0 ? stale_odd(depth) : 0;

	KEEP(result);
	return result;
}

static NOINLINE int stale_compare(const void *left, const void *right)
{
	return stale_even(2) + *(const int *)left - *(const int *)right;
}

static NOINLINE int stale_library(int number)
{
	int numbers[] = {3, number, 1, 2};
	char text[32];

	qsort(numbers, 4, sizeof *numbers, stale_compare);
	return snprintf(text, sizeof text, "%d", numbers[0]);
}

/* Its frame is so large that the next level overwrites nothing of what its callees left. */
static NOINLINE int stale_handler(int number)
{
	char unwritten[96];

	KEEP(unwritten);
	return stale_even(number % 3 + 6) + 1;
}

static NOINLINE int fail(int number)
{
	*null_pointer = number;
	return number;
}

#define LEVEL(name, size, stale, next)       \
	static NOINLINE int name(int number) \
	{                                    \
		char unwritten[size];        \
		KEEP(unwritten);             \
		int result = stale + 1;      \
		result += next(number + 1);  \
		KEEP(unwritten);             \
		return result;               \
	}

LEVEL(commit, 72, stale_even(9), fail)
LEVEL(encode, 600, stale_library(number), commit)
LEVEL(validate, 24, stale_even(30), encode)
LEVEL(merge, (size_t)number * 24, stale_odd(12), validate)
LEVEL(lookup, 1100, stale_even(20), merge)
LEVEL(handle, 400, stale_library(number), lookup)

static level *volatile earlier_handler = stale_handler, *volatile current_handler = handle;

LEVEL(dispatch, 130, earlier_handler(number), current_handler)
LEVEL(decode, 8, stale_odd(5), dispatch)
LEVEL(receive, 900, stale_even(14), decode)
LEVEL(serve, 250, stale_library(number), receive)

int main(int argc, char **argv)
{
	int result = stale_even(25);

	result += serve(argc);
	KEEP(argv);
	return result;
}
