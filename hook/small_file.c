#include "hook/small_file.h"

#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
	FIRST_ROOM = 4096
};

bool small_file_read(struct arena *arena, int folder, const char *name, size_t limit, struct bytes *contents)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	uint8_t *data = NULL;
	size_t size = 0, room = 0;
	ssize_t got;

	*contents = (struct bytes){0};
	if (fd < 0)
		return false;
	do {
		if (size == room) {
			room = (size_t)min_u64(limit, max_u64(FIRST_ROOM, (uint64_t)room * 2));
			data = arena_resize(arena, data, room + 1, 1);
		}
		got = read(fd, data + size, room - size);
		size += got > 0 ? (size_t)got : 0;
	} while (got > 0 && size < limit);

	int reason = errno;
	close(fd);
	errno = reason;
	data[size] = '\0';
	if (got >= 0)
		*contents = (struct bytes){data, size};
	return got >= 0;
}

static void close_listing(void *listing)
{
	closedir(listing);
}

DIR *small_file_list(struct arena *arena, int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);

	if (listing)
		arena_defer(arena, close_listing, listing);
	else if (fd >= 0)
		close(fd);
	return listing;
}
