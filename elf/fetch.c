#include "elf/fetch.h"

#include <unistd.h>

enum {
	MIN_WHOLE_SIZE = 1 << 20,
	MIN_FILE_SIZE = 8 << 20,
	MAX_DESCRIPTORS = 4, /* a process can have more large libraries than we may have descriptors */
	SMALL_PART_SIZE = 4096,
	USUAL_STRING_SIZE = 256,
	MAX_SMALL_PARTS = 1024,
};

struct fetcher {
	int fd; /* or -1 */
	unsigned small_parts;
};

bool fetch_is_worthwhile(const struct image *image, struct bytes whole)
{
	/* An inflated section is no part of the file. */
	return whole.size >= MIN_WHOLE_SIZE && image->is_mapped && image->file.size >= MIN_FILE_SIZE &&
	       (uintptr_t)whole.data - (uintptr_t)image->file.data < image->file.size;
}

static unsigned descriptors_in_use;

static void close_fetcher(void *fetcher)
{
	close(((struct fetcher *)fetcher)->fd);
	descriptors_in_use--;
}

static struct fetcher *fetcher_of(struct image *image)
{
	if (image->fetcher)
		return image->fetcher;
	image->fetcher = arena_new(image->arena, struct fetcher);
	image->fetcher->fd = descriptors_in_use < MAX_DESCRIPTORS ? image_reopen(image) : -1;
	if (image->fetcher->fd >= 0) {
		descriptors_in_use++;
		arena_defer(image->arena, close_fetcher, image->fetcher);
	}
	return image->fetcher;
}

struct bytes fetch_bytes(const struct image *image, struct bytes part, uint8_t *buffer)
{
	struct fetcher *fetcher = fetcher_of((struct image *)image);
	bool is_small = part.size <= SMALL_PART_SIZE;

	if (!part.size || fetcher->fd < 0 || (is_small && fetcher->small_parts == MAX_SMALL_PARTS))
		return part;
	fetcher->small_parts += is_small;
	return pread(fetcher->fd, buffer, part.size, (off_t)(part.data - image->file.data)) == (ssize_t)part.size
		       ? (struct bytes){buffer, part.size}
		       : part;
}

const char *fetch_string(const struct image *image, struct bytes table, uint64_t offset)
{
	uint8_t buffer[USUAL_STRING_SIZE];
	struct bytes start = bytes_slice(table, offset, sizeof buffer);

	if (fetch_is_worthwhile(image, table) && fetch_bytes(image, start, buffer).data == buffer &&
	    memchr(buffer, '\0', start.size))
		return arena_string(image->arena, (const char *)buffer, start.size);
	return bytes_string(table, offset);
}
