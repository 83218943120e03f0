/* A library for dlopen(), whose thread-local block is made when a thread first uses it. */
#include "ask.h"

__thread int plugin_local[4096] = {3};

void plugin_ask(int seed)
{
	plugin_local[1] = seed;
	ASK_SIGNED(plugin_local[0] * 100 + plugin_local[1]);
}
