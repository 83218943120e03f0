#include "core/input/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = 4 << 20 /* most cores need no file */
};

static uint64_t written(const struct spool *spool)
{
	return spool->file ? spool->file->size : 0;
}

uint64_t spool_stored(const struct spool *spool)
{
	return written(spool) + spool->buffered;
}

const char *spool_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static size_t read_stored(struct spool *spool, uint64_t at, uint8_t *buffer, size_t size)
{
	if (at < written(spool))
		return spool->file->read(spool->file, at, buffer, (size_t)min_u64(size, written(spool) - at));
	memcpy(buffer, spool->buffer + (at - written(spool)), size);
	return size;
}

/* Where the kept bytes from the offset on end. */
static uint64_t kept_until(const struct byte_source *source, uint64_t offset)
{
	size_t below = vec_count_up_to(&source->lost, offset);

	if (below && offset < source->lost.at[below - 1].end)
		return offset;
	return below < source->lost.count ? source->lost.at[below].start : source->size;
}

/* Reads from one extent, or from the zeros before the next. */
static size_t read_piece(struct spool *spool, uint64_t offset, uint8_t *buffer, size_t size)
{
	size_t below = vec_count_up_to(&spool->extents, offset);

	if (below && offset < spool->extents.at[below - 1].end) {
		const struct extent *extent = &spool->extents.at[below - 1];
		return read_stored(spool, extent->stored_at + (offset - extent->start), buffer,
				   (size_t)min_u64(size, extent->end - offset));
	}
	if (below < spool->extents.count)
		size = (size_t)min_u64(size, spool->extents.at[below].start - offset);
	memset(buffer, 0, size);
	return size;
}

static size_t read_spool(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	struct spool *spool = (struct spool *)source;
	size_t done = 0, got = 1;

	size = (size_t)min_u64(size, source->size - min_u64(offset, source->size));
	for (; done < size && got; done += got) {
		uint64_t at = offset + done, kept = kept_until(source, at) - at;
		if (kept)
			got = read_piece(spool, at, (uint8_t *)buffer + done, (size_t)min_u64(size - done, kept));
		else
			got = source->spare
				      ? source->spare->read(source->spare, at, (uint8_t *)buffer + done, size - done)
				      : 0;
	}
	source->missed |= size && !done && spool->warnings;
	if (size && !done && spool->warnings)
		warnings_add(spool->warnings,
			     "some memory that the report asked for was not kept from the stream, so a message, "
			     "a value or a script's frames may be missing; %s keeps all of it",
			     spool->way_to_spool);
	return done;
}

struct spool *spool_new(struct arena *arena, const char *folder, int fd)
{
	struct spool *spool = arena_new(arena, struct spool);

	*spool = (struct spool){.source.read = read_spool, .arena = arena, .folder = folder, .fd = -1};
	spool->buffer = arena_resize(arena, NULL, 1, BUFFER_SIZE);
	if (fd > 0) {
		spool->fd = fd;
		spool->file = byte_source_of_file(arena, fd, 0);
	}
	return spool;
}

static bool create_file(struct spool *spool)
{
	char *path = arena_printf(spool->arena, "%s/corewalk-XXXXXX", spool->folder);

	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		return false;
	unlink(path);
	arena_defer_close(spool->arena, spool->fd);
	spool->file = byte_source_of_file(spool->arena, spool->fd, 0);
	return true;
}

static bool flush(struct spool *spool)
{
	errno = EFBIG;
	if (spool->room && spool_stored(spool) > spool->room)
		return false;
	if (!spool->file && !create_file(spool))
		return false;
	for (size_t done = 0; done < spool->buffered;) {
		ssize_t size = write(spool->fd, spool->buffer + done, spool->buffered - done);
		if (size < 0 && errno != EINTR)
			return false;
		done += size > 0 ? (size_t)size : 0;
	}
	spool->file->size += spool->buffered;
	spool->buffered = 0;
	return true;
}

void spool_add(struct spool *spool, struct bytes block)
{
	if (!spool->failure && block.size > BUFFER_SIZE - spool->buffered && !flush(spool))
		spool->failure = errno;
	if (spool->failure) {
		spool_drop(spool, block.size);
		return;
	}
	uint64_t start = spool->source.size;
	if (!spool->extents.count || vec_last(&spool->extents)->end != start)
		vec_push(spool->arena, &spool->extents, (struct extent){start, start, spool_stored(spool)});
	memcpy(spool->buffer + spool->buffered, block.data, block.size);
	spool->buffered += block.size;
	vec_last(&spool->extents)->end = spool->source.size += block.size;
}

void spool_add_zeros(struct spool *spool, size_t size)
{
	spool->source.size += size;
}

void spool_drop(struct spool *spool, size_t size)
{
	struct byte_source *source = &spool->source;

	if (!source->lost.count || vec_last(&source->lost)->end != source->size)
		vec_push(spool->arena, &source->lost, (struct byte_range){.start = source->size});
	vec_last(&source->lost)->end = source->size += size;
}
