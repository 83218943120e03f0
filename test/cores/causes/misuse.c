/* misuse WAY: for the sanitizers. */
#include "common.h"

#include <limits.h>

static char *volatile block;
static volatile int largest = INT_MAX;

static NOINLINE void read_freed(void)
{
	free(block);
	KEEP(*block); /* NOLINT @read_freed */
}

static NOINLINE void free_twice(void)
{
	free(block);
	free(block); /* NOLINT */
	KEEP(0);
}

static NOINLINE void print_past(void)
{
	memset(block, 'x', 16);
	KEEP(printf("<%s>", block));
}

static NOINLINE void add(void)
{
	KEEP(largest + 1);
}

static NOINLINE void give_up(void)
{
	abort();
}

int main(int argc, char **argv)
{
	block = malloc(16);
#define WAY(function)                               \
	if (strcmp(argv[argc - 1], #function) == 0) \
	function()
	WAY(read_freed);
	WAY(free_twice);
	WAY(print_past);
	WAY(add);
	WAY(give_up);
	return 0;
}
