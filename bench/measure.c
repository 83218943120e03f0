/* measure SECONDS OUTPUT COMMAND...: runs the command with its standard output in a file, for so long at most. Prints
 * its wall time in seconds, its peak resident KiB and its exit status, which is -1 after a signal or the time-out.
 *
 * A child's peak starts at its parent's size, so the parent has to be as small as this. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pid_t child;

static void stop_child(int signal_number)
{
	(void)signal_number;
	kill(child, SIGKILL);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc < 4)
		errx(2, "usage: measure SECONDS OUTPUT COMMAND...");
	int output = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (output < 0)
		err(2, "%s", argv[2]);
	signal(SIGALRM, stop_child);
	double start = now();
	child = fork();
	if (child == 0) {
		dup2(output, STDOUT_FILENO);
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	alarm((unsigned)strtoul(argv[1], NULL, 10));
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(2, "%s", argv[3]);
	printf("%.6f %ld %d\n", now() - start, usage.ru_maxrss, WIFEXITED(status) ? WEXITSTATUS(status) : -1);
	return 0;
}
