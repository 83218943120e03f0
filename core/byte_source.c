#include "core/byte_source.h"

#include <errno.h>
#include <unistd.h>

struct file_source {
	struct byte_source source;
	int fd;
};

struct bytes_source {
	struct byte_source source;
	struct bytes bytes;
};

static size_t read_file(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size && offset < source->size && done < source->size - offset) {
		ssize_t got = pread(((struct file_source *)source)->fd, (char *)buffer + done, size - done,
				    (off_t)(offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || errno != EINTR)
			break;
	}
	return done;
}

struct byte_source *byte_source_of_file(struct arena *arena, int fd, uint64_t size)
{
	struct file_source *file = arena_new(arena, struct file_source);

	*file = (struct file_source){{.read = read_file, .size = size}, fd};
	return &file->source;
}

static size_t read_bytes(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	struct bytes part = bytes_slice(((struct bytes_source *)source)->bytes, offset, size);

	if (part.size)
		memcpy(buffer, part.data, part.size);
	return part.size;
}

struct byte_source *byte_source_of_bytes(struct arena *arena, struct bytes bytes)
{
	struct bytes_source *held = arena_new(arena, struct bytes_source);

	*held = (struct bytes_source){{.read = read_bytes, .size = bytes.size}, bytes};
	return &held->source;
}

struct bytes byte_source_load(struct arena *arena, struct byte_source *source, uint64_t offset, uint64_t size)
{
	if (offset >= source->size)
		return (struct bytes){0};
	size_t wanted = (size_t)min_u64(min_u64(size, source->size - offset), SIZE_MAX);
	uint8_t *data = arena_array(arena, wanted, uint8_t);
	return (struct bytes){data, source->read(source, offset, data, wanted)};
}
