/* A store through a null pointer, below plain and inlined calls. */
#include "common.h"

static NOINLINE int store(int value)
{
	*null_pointer = value; /* @store */
	return value;
}

ALWAYS_INLINE int scale(int value)
{
	int result = store(value * 3); /* @scale */
	KEEP(result);
	return result;
}

static NOINLINE int update(int value)
{
	char scratch[200];
	KEEP(scratch);
	int result = scale(value + 1); /* @update */
	KEEP(scratch);
	return result;
}

int main(int argc, char **argv)
{
	int result = update(argc); /* @main */
	KEEP(argv);
	return result;
}
