#include "core/minidump/container.h"

#include "base/limits.h"

#include <iconv.h>
#include <inttypes.h>
#include <limits.h>

enum {
	HEADER_SIZE = 32,
	VERSION = 0xa793,
	DIRECTORY_ENTRY_SIZE = 12,
};

/* Whether corewalk reads streams of this type. The compiler demands a case for each that is added. */
static bool is_read(enum minidump_stream type)
{
	switch (type) {
	case STREAM_THREADS:
	case STREAM_MODULES:
	case STREAM_MEMORY:
	case STREAM_EXCEPTION:
	case STREAM_SYSTEM:
	case STREAM_MEMORY_64:
	case STREAM_MISC:
	case STREAM_THREAD_NAMES:
	case STREAM_LINUX_STATUS:
	case STREAM_LINUX_COMMAND_LINE:
	case STREAM_LINUX_AUXV:
	case STREAM_LINUX_MAPS:
		return true;
	case STREAM_CRASHPAD: /* it only tells the writer */
		break;
	}
	return false;
}

static uint64_t size_in_file(const struct container *container, struct minidump_place place)
{
	return min_u64(place.size, container->bytes->size - min_u64(container->bytes->size, place.offset));
}

bool container_open(struct container *container, struct error *error)
{
	struct reader header = container_reader(byte_source_load(container->arena, container->bytes, 0, HEADER_SIZE));

	reader_skip(&header, 4);
	uint16_t version = (uint16_t)reader_u32(&header);
	uint64_t count = reader_u32(&header), offset = reader_u32(&header);
	if (header.failed || version != VERSION)
		return error_set(error, "the minidump's header is cut short or damaged");
	if (count > LIMIT_MINIDUMP_STREAMS)
		return error_set(error, "%" PRIu64 " streams are more than the limit of %d", count,
				 LIMIT_MINIDUMP_STREAMS);
	container->promised = offset + count * DIRECTORY_ENTRY_SIZE;
	container->directory =
		byte_source_load(container->arena, container->bytes, offset, count * DIRECTORY_ENTRY_SIZE);
	for (struct reader entries = container_reader(container->directory); reader_left(&entries);) {
		uint32_t type = reader_u32(&entries);
		uint64_t size = size_in_file(container, container_place(container, &entries));
		if (entries.failed)
			break;
		if (size > LIMIT_MINIDUMP_STREAM_BYTES && is_read(type))
			return error_set(error,
					 "the minidump's stream of type 0x%" PRIx32 " has %" PRIu64
					 " bytes, more than the limit of %d MiB",
					 type, size, LIMIT_MINIDUMP_STREAM_BYTES >> 20);
	}
	return true;
}

struct minidump_place container_place(struct container *container, struct reader *reader)
{
	struct minidump_place place = {.size = reader_u32(reader)};

	place.offset = reader_u32(reader);
	if (reader->failed || !place.size || !place.offset)
		return (struct minidump_place){0};
	container->promised = max_u64(container->promised, place.offset + place.size);
	return place;
}

struct minidump_place container_find(struct container *container, enum minidump_stream type)
{
	for (struct reader entries = container_reader(container->directory); !entries.failed;) {
		uint32_t its_type = reader_u32(&entries);
		struct minidump_place place = container_place(container, &entries);
		if (its_type == type)
			return place;
	}
	return (struct minidump_place){0};
}

struct bytes container_load(struct container *container, struct minidump_place place)
{
	struct byte_source *bytes = container->bytes;
	size_t size = (size_t)size_in_file(container, place);
	uint8_t *copy = arena_array(container->arena, size + 1, uint8_t);

	return (struct bytes){copy, size ? bytes->read(bytes, place.offset, copy, size) : 0};
}

struct reader container_read(struct container *container, enum minidump_stream type)
{
	return container_reader(container_load(container, container_find(container, type)));
}

struct container_list container_list(struct container *container, enum minidump_stream type, size_t entry_size)
{
	struct minidump_place place = container_find(container, type);
	struct bytes stream = container_load(container, place);
	struct reader reader = container_reader(stream);
	uint64_t count = reader_u32(&reader);
	/* Some writers align the entries to 8 bytes. */
	struct bytes entries = bytes_slice(stream, place.size == 8 + count * entry_size ? 8 : 4, UINT64_MAX);

	return (struct container_list){entries, entry_size, (size_t)min_u64(count, entries.size / entry_size)};
}

const char *container_string(struct container *container, uint64_t offset)
{
	char stored[4 + 2 * PATH_MAX], text[PATH_MAX], *from = stored + 4, *to = text;
	size_t size = offset && offset < container->bytes->size
			      ? container->bytes->read(container->bytes, offset, stored, 4)
			      : 0;
	size_t left = size == 4 ? (size_t)decode_uint((uint8_t *)stored, 4, false) : 0, room = sizeof text;

	if (!left || left > sizeof stored - 4 ||
	    container->bytes->read(container->bytes, offset + 4, from, left) != left)
		return NULL;
	iconv_t converter = iconv_open("UTF-8", "UTF-16LE");
	if ((intptr_t)converter == -1)
		return NULL;
	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	return left || !*text ? NULL : arena_string(container->arena, text, sizeof text - room);
}
