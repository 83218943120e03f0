#include "core/input/input.h"

#include "core/input/reread.h"
#include "core/input/stream.h"
#include "core/magic.h"
#include "elf/elf.h"
#include "locate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain_file(int fd, const struct stat *status)
{
	uint8_t magic[SELFMAG];

	return S_ISREG(status->st_mode) && lseek(fd, 0, SEEK_CUR) == 0 &&
	       pread(fd, magic, sizeof magic, 0) == sizeof magic &&
	       (elf_has_magic((struct bytes){magic, sizeof magic}) ||
		magic_is_minidump((struct bytes){magic, sizeof magic}));
}

struct byte_source *input_from_descriptor(struct arena *arena, int fd, const struct input_options *options,
					  struct warnings *warnings, struct error *error)
{
	struct stat status;

	if (fstat(fd, &status) != 0) {
		error_set(error, "%s", strerror(errno));
		return NULL;
	}
	if (!options->tap && is_plain_file(fd, &status))
		return byte_source_of_file(arena, fd, (uint64_t)status.st_size);
	if (isatty(fd)) {
		error_set(error, "this is a terminal; name a core, or pipe one in");
		return NULL;
	}
	off_t start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
	struct byte_source *source = stream_read(arena, flow_of_descriptor(arena, fd), options, warnings, error);
	if (source && source->lost.count && start >= 0)
		source->spare = reread_open(arena, fd, (uint64_t)start, source->size, options);
	return source;
}

static int open_item(struct arena *arena, const char *directory, const char *name)
{
	int fd = files_open_regular(NULL, arena_printf(arena, "%s/%s", directory, name));

	if (fd >= 0)
		arena_defer_close(arena, fd);
	return fd;
}

static const char *abrt_executable(struct arena *arena, const char *directory)
{
	char path[PATH_MAX] = "";
	int fd = open_item(arena, directory, "executable");

	if (fd < 0 || read(fd, path, sizeof path - 1) <= 0)
		return NULL;
	return arena_string(arena, path, strcspn(path, "\r\n"));
}

static struct byte_source *open_abrt(struct arena *arena, const char *directory, const struct input_options *options,
				     struct warnings *warnings, struct error *error)
{
	static const char *const names[] = {"coredump", "coredump.zst", "coredump.xz", "coredump.lz4", "coredump.gz"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		int fd = open_item(arena, directory, names[i]);
		if (fd < 0 && errno == ENOENT)
			continue;
		if (fd < 0) {
			error_set(error, "%s: %s", names[i], files_reason(errno));
			return NULL;
		}
		struct byte_source *source = input_from_descriptor(arena, fd, options, warnings, error);
		if (source)
			source->executable = abrt_executable(arena, directory);
		return source;
	}
	error_set(error, "a directory without cores, and not one of ABRT's with a file named coredump");
	return NULL;
}

struct byte_source *input_open(struct arena *arena, const char *path, const struct input_options *options,
			       struct warnings *warnings, struct error *error)
{
	struct stat status;

	if (strcmp(path, "-") == 0)
		return input_from_descriptor(arena, STDIN_FILENO, options, warnings, error);
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return open_abrt(arena, path, options, warnings, error);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0) {
		error_set(error, "%s", errno == EINTR ? "the time is up (--timeout)" : strerror(errno));
		return NULL;
	}
	arena_defer_close(arena, fd);
	return input_from_descriptor(arena, fd, options, warnings, error);
}
