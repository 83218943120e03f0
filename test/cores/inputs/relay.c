/* With -DLINK, a library that passes a call on. Otherwise a program that calls through every library named on its
 * command line, the first outermost, and faults at the end. */
#include "common.h"

#include <dlfcn.h>

typedef void link_function(void **rest);

#ifdef LINK
void pass_on(void **rest)
{
	((link_function *)*rest)(rest + 1);
	KEEP(rest);
}
#else
static NOINLINE void arrive(void **rest)
{
	*null_pointer = !rest;
}

int main(int argc, char **argv)
{
	void **links = calloc((size_t)argc, sizeof *links);

	for (int i = 1; i < argc; i++)
		links[i - 1] = dlsym(dlopen(argv[i], RTLD_NOW), "pass_on");
	links[argc - 1] = arrive;
	((link_function *)*links)(links + 1);
	KEEP(links);
	return 0;
}
#endif
