#include <signal.h>
#include <stdlib.h>

void enter(int depth);

void relay(int depth)
{
	if (depth < 0)
		abort();
	if (!depth) {
		/* Go's own handler would end the process from another thread. */
		signal(SIGABRT, SIG_DFL);
		abort();
	}
	enter(depth - 1);
	__asm__ volatile("");
}
