/* The part of crashes.c's program that is built with frame pointers and without unwind tables. */
#include "../common.h"

int without_tables(int (*callback)(int), int value);

static NOINLINE int bare_leaf(int value)
{
	*null_pointer = value;
	return value;
}

static NOINLINE int bare_inner(int (*callback)(int), int value)
{
	char scratch[100];
	KEEP(scratch);
	return (callback ? callback(value) : bare_leaf(value)) + 1;
}

NOINLINE int without_tables(int (*callback)(int), int value)
{
	return bare_inner(callback, value) + 1;
}
