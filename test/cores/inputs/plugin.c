/* The library for host.c. Another RELAY gives another build with the same layout, and PADDING one with another. */
#include "common.h"

#ifndef RELAY
#define RELAY relay
#endif

#ifdef PADDING
const char padding[PADDING] = {1};
#endif

static NOINLINE int RELAY(int (*callback)(int))
{
	int result = callback(1); /* @relay */
	KEEP(result);
	return result;
}

int plugin_enter(int (*callback)(int))
{
	int result = RELAY(callback); /* @plugin_enter */
	KEEP(result);
	return result;
}
