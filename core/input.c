#include "core/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct source *input_open(struct arena *arena, const char *path, const struct input_options *options,
			  struct warnings *warnings, struct error *error)
{
	struct stat status;
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

	(void)options;
	(void)warnings;
	if (fd >= 0)
		arena_defer_close(arena, fd);
	if (fd < 0 || fstat(fd, &status) != 0) {
		error_set(error, "%s", strerror(errno));
		return NULL;
	}
	if (!S_ISREG(status.st_mode)) {
		error_set(error, "not a regular file");
		return NULL;
	}
	return source_of_file(arena, fd, (uint64_t)status.st_size);
}
