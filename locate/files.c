#include "locate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_LINKS = 40
};

static int fail(int reason)
{
	errno = reason;
	return -1;
}

/* What is there describes the process that reads it, or can block for ever. */
static bool is_kernels_folder(const char *inside)
{
	return strcmp(inside, "/proc") == 0 || strcmp(inside, "/sys") == 0;
}

/* Leaves in `resolved` the root followed by the path without links. openat2() could do this, but neither older
 * kernels nor qemu-user have it. */
static int resolve_inside(const char *root, const char *path, char resolved[PATH_MAX])
{
	char rest[PATH_MAX], target[PATH_MAX];
	size_t root_length = strlen(root), length = root_length;
	unsigned links = 0;

	if (root_length >= PATH_MAX || snprintf(rest, sizeof rest, "%s", path) >= PATH_MAX)
		return fail(ENAMETOOLONG);
	memcpy(resolved, root, root_length + 1);
	for (const char *name = rest; *(name += strspn(name, "/"));) {
		size_t size = strcspn(name, "/"), parent = length;
		const char *after = name + size;
		if (size == 2 && memcmp(name, "..", 2) == 0) {
			while (length > root_length && resolved[--length] != '/')
				;
		} else if (size != 1 || *name != '.') {
			if (length + size + 2 > PATH_MAX)
				return fail(ENAMETOOLONG);
			resolved[length++] = '/';
			memcpy(resolved + length, name, size);
			length += size;
			resolved[length] = '\0';
			if (is_kernels_folder(resolved + root_length))
				return fail(EINVAL);
			ssize_t target_size = readlink(resolved, target, sizeof target);
			if (target_size < 0 && errno != EINVAL)
				return -1;
			if (target_size > 0) {
				size_t after_size = strlen(after) + 1;
				if (++links > MAX_LINKS || (size_t)target_size + after_size > sizeof rest)
					return fail(ELOOP);
				memmove(rest + target_size, after, after_size);
				after = memcpy(rest, target, (size_t)target_size);
				length = *target == '/' ? root_length : parent;
			}
		}
		resolved[length] = '\0';
		name = after;
	}
	return 0;
}

int files_open_regular(const char *root, const char *path)
{
	char resolved[PATH_MAX];
	struct stat status;
	bool ordinary = false;

	/* Following a path by hand takes a system call for each of its parts. On this host that is needed only for
	 * a link, such as /dev/stdin, and for a file without blocks, as all of the kernel's are. */
	if (root && !*root) {
		if (lstat(path, &status) != 0)
			return -1;
		ordinary = S_ISREG(status.st_mode) && status.st_blocks > 0;
	}
	if (root && !ordinary) {
		if (resolve_inside(root, path, resolved) != 0)
			return -1;
		path = resolved;
	}
	/* Merely opening a device can act on it. */
	if (!ordinary && stat(path, &status) != 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return fail(S_ISDIR(status.st_mode) ? EISDIR : EINVAL);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd >= 0 && (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))) {
		close(fd);
		return fail(EINVAL);
	}
	return fd;
}

int files_open(const struct files *files, enum files_origin origin, const char *path)
{
	if (files->open)
		return files->open(files->context, origin, path);
	if (origin == FILES_HOST)
		return files_open_regular(NULL, path);
	if (files->sysroot)
		return files_open_regular(files->sysroot, path);
	return files_open_regular(*path == '/' ? "" : ".", path);
}

const char *files_reason(int number)
{
	return number == EINVAL ? "not a regular file" : strerror(number);
}

static bool is_folder(const char *option, const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return error_set(error, "%s needs a folder: %s", option, strerror(errno));
	return S_ISDIR(status.st_mode) || error_set(error, "%s needs a folder, and this is a file", option);
}

const char *files_bad_folder(const struct files *files, struct error *error)
{
	if (files->sysroot && !is_folder("--sysroot", files->sysroot, error))
		return files->sysroot;
	vec_each (folder, &files->lib_paths)
		if (!is_folder("--lib-path", *folder, error))
			return *folder;
	vec_each (folder, &files->debug_dirs)
		if (!is_folder("--debug-dir", *folder, error))
			return *folder;
	return NULL;
}
