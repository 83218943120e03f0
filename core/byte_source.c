#include "core/byte_source.h"

#include <errno.h>
#include <unistd.h>

enum {
	/* A read that begins at most so far behind the last continues a run. A long run is read ahead. */
	MAX_RUN_GAP = 2 << 10,
	LONG_RUN = 32,
	AHEAD_SIZE = 64 << 10,
	MAX_STEP_SIZE = AHEAD_SIZE / 8,
};

struct file_source {
	struct byte_source source;
	int fd;
	struct byte_range last;
	unsigned run;
	uint64_t ahead_offset;
	struct bytes ahead; /* in `buffer` */
	uint8_t *buffer;
};

struct bytes_source {
	struct byte_source source;
	struct bytes bytes;
};

static size_t copy_part(struct bytes bytes, uint64_t offset, void *buffer, size_t size)
{
	struct bytes part = bytes_slice(bytes, offset, size);

	if (part.size)
		memcpy(buffer, part.data, part.size);
	return part.size;
}

static size_t read_directly(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	const struct file_source *file = (struct file_source *)source;
	size_t done = 0;

	while (done < size && offset < source->size && done < source->size - offset) {
		ssize_t got = pread(file->fd, (char *)buffer + done, size - done, (off_t)(offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || errno != EINTR)
			break;
	}
	return done;
}

/* A deep stack and the notes of many threads are read in small steps, for which the system calls cost the most. */
static size_t read_file(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	struct file_source *file = (struct file_source *)source;

	file->run = offset > file->last.start && offset <= file->last.end + MAX_RUN_GAP ? file->run + 1 : 0;
	file->last = (struct byte_range){offset, offset + size};
	if (bytes_slice(file->ahead, offset - file->ahead_offset, size).size < size) {
		if (file->run < LONG_RUN || size > MAX_STEP_SIZE)
			return read_directly(source, offset, buffer, size);
		file->ahead_offset = offset;
		file->ahead.size = read_directly(source, offset, file->buffer, AHEAD_SIZE);
	}
	return copy_part(file->ahead, offset - file->ahead_offset, buffer, size);
}

struct byte_source *byte_source_of_file(struct arena *arena, int fd, uint64_t size)
{
	struct file_source *file = arena_new(arena, struct file_source);

	*file = (struct file_source){{.read = read_file, .read_apart = read_directly, .size = size}, .fd = fd};
	file->ahead.data = file->buffer = arena_resize(arena, NULL, 1, AHEAD_SIZE);
	return &file->source;
}

static size_t read_bytes(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	return copy_part(((struct bytes_source *)source)->bytes, offset, buffer, size);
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
