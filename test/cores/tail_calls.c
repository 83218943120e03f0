/* tail_calls FUNCTION: calls that function, from which tail calls lead to a crash. Link it with tail_calls_far.c. */
#include "common.h"

int far_entry(int n);

static volatile int steps, never;

NOINLINE int land(int n)
{
	*null_pointer = n; /* @land */
	return n;
}

static NOINLINE int second_hop(int n)
{
	steps += 2;
	return land(n + steps); /* @second_hop */
}

ALWAYS_INLINE int inlined_hop(int n)
{
	return second_hop(n + steps); /* @inlined_hop */
}

static NOINLINE int chain(int n)
{
	steps += 1;
	return inlined_hop(n); /* @chain */
}

static NOINLINE int harmless(int n)
{
	return steps += n;
}

/* Of two tail calls, only one can lead to the crash. */
static NOINLINE int dead_end(int n)
{
	if (never)
		return harmless(n);
	return second_hop(n * 7);
}

static NOINLINE int way_taken(int n)
{
	steps += 3;
	return second_hop(n * 3);
}

static NOINLINE int way_not_taken(int n)
{
	steps += 5;
	return second_hop(n * 5);
}

static NOINLINE int choose(int n)
{
	if (never)
		return way_not_taken(n);
	return way_taken(n);
}

/* Two ways part and meet again. */
static NOINLINE int diamond(int n)
{
	steps += 7;
	return choose(n + steps);
}

static int (*volatile hook)(int) = land;
int (*hooks[2])(int) = {land, land};

/* The call that can be followed is not the one that is made. */
static NOINLINE int pointer(int n)
{
	if (never)
		return way_not_taken(n);
	return hook(n + 1);
}

/* The same with a jump through memory, for which clang writes no call site. */
static NOINLINE int table(int n)
{
	if (never)
		return way_not_taken(n);
	return hooks[n & 1](n);
}

static NOINLINE int only_pointer(int n)
{
	steps += 11;
	return hook(n + 2);
}

static NOINLINE int unset_pointer(int n)
{
	hook = NULL;
	return hook(n);
}

static NOINLINE int far(int n)
{
	steps += 13;
	return far_entry(n + 3);
}

static int pong(int n);

/* The argument of the first call is not that of the last. */
static NOINLINE int ping(int n)
{
	if (n > 0)
		return pong(n - 1);
	int result = land(steps);
	KEEP(result);
	return result;
}

static NOINLINE int pong(int n)
{
	steps += 17;
	return ping(n);
}

#define WAY(function)                        \
	if (strcmp(argv[1], #function) == 0) \
	result = function(3)

int main(int argc, char **argv)
{
	int result = argc;

	WAY(chain);
	WAY(dead_end);
	WAY(diamond);
	WAY(pointer);
	WAY(table);
	WAY(only_pointer);
	WAY(unset_pointer);
	WAY(far);
	WAY(far_entry);
	WAY(ping);
	KEEP(result);
	return result;
}
