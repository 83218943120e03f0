/* depths N: faults below N rounds of two functions that call each other. */
#include "common.h"

static NOINLINE int parse_list(long depth);

static NOINLINE int parse_value(long depth)
{
	if (depth == 0)
		return *null_pointer;
	int result = parse_list(depth);
	KEEP(result);
	return result;
}

static NOINLINE int parse_list(long depth)
{
	int result = parse_value(depth - 1);
	KEEP(result);
	return result;
}

int main(int argc, char **argv)
{
	int result = parse_value(strtol(argv[argc - 1], NULL, 10));
	KEEP(result);
	return result;
}
