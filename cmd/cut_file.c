#include "cmd/cut_file.h"

#include "cmd/program.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MAX_LINE_SIZE = PATH_MAX + 256
};

static bool read_line(int fd, char line[MAX_LINE_SIZE])
{
	size_t length = 0;

	while (length < MAX_LINE_SIZE - 1 && read(fd, line + length, 1) == 1 && line[length] != '\n')
		length++;
	line[length] = '\0';
	return length;
}

/* Nothing here allocates or takes a lock. For a fault in no file, the default action follows on return. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	int maps = info->si_code == BUS_ADRERR ? open("/proc/self/maps", O_RDONLY | O_CLOEXEC) : -1;
	uintptr_t address = (uintptr_t)info->si_addr;
	char line[MAX_LINE_SIZE], *rest;

	(void)context;
	while (maps >= 0 && read_line(maps, line)) {
		if (strtoull(line, &rest, 16) > address || *rest != '-' || strtoull(rest + 1, &rest, 16) <= address ||
		    !strchr(rest, '/'))
			continue;
		program_complain(strchr(rest, '/'), "the file was cut short while it was being read; run this again");
		_exit(EXIT_NO_REPORT);
	}
	raise(number);
}

void cut_file_watch(void)
{
	sigaction(SIGBUS,
		  &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)},
		  NULL);
}
