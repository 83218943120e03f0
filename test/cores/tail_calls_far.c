/* The part of tail_calls.c that lies in another unit or module. */
#include "common.h"

int land(int n);

static volatile int far_steps;

/* tail_calls.c has another function of this name. */
static NOINLINE int second_hop(int n)
{
	far_steps += 1;
	return land(n + far_steps); /* @second_hop */
}

NOINLINE int far_entry(int n)
{
	far_steps += 2;
	return second_hop(n + far_steps); /* @far_entry */
}
