/* Two bugs that a sanitizer ends in the same way. */
#include <stdlib.h>
#include <string.h>

static int use_freed(int *block)
{
	free(block);
	return *(volatile int *)block; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static int overrun(const int *block)
{
	return ((const volatile int *)block)[1];
}

int main(int argc, char **argv)
{
	int *block = calloc(1, sizeof *block);

	return strcmp(argv[argc - 1], "one") == 0 ? use_freed(block)
						  : overrun(block); /* NOLINT(clang-analyzer-unix.Malloc) */
}
