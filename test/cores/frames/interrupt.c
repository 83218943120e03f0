/* For LD_PRELOAD: Ctrl-C arrives just as a file is about to be finished. */
#include <signal.h>
#include <unistd.h>

int fsync(int fd)
{
	(void)fd;
	return raise(SIGINT);
}
