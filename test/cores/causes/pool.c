/* A library of the program's. */
#include "common.h"

void call_back(void (*function)(void))
{
	function();
	KEEP(0);
}

void pool_check(void)
{
	abort();
}
