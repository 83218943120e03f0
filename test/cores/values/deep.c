/* A recursion as deep as the argument says, in which each frame has its depth. */
#include <stdlib.h>

static void (*volatile end)(void) = abort;
volatile long sink;

__attribute__((noinline)) long descend(long depth, long bottom)
{
	if (depth == bottom)
		end();
	else
		sink = descend(depth + 1, bottom);
	return depth * sink + bottom;
}

int main(int count, char **arguments)
{
	return (int)descend(0, strtol(arguments[count - 1], NULL, 10));
}
