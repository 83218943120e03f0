/* A minidump's directory of streams, and the shapes that streams share. All of it is little-endian. */
#pragma once

#include "core/byte_source.h"

enum minidump_stream {
	STREAM_THREADS = 3,
	STREAM_MODULES = 4,
	STREAM_MEMORY = 5,
	STREAM_EXCEPTION = 6,
	STREAM_SYSTEM = 7,
	STREAM_MEMORY_64 = 9,
	STREAM_MISC = 15,
	STREAM_THREAD_NAMES = 24,
	STREAM_CRASHPAD = 0x43500001,
	STREAM_LINUX_STATUS = 0x47670004,
	STREAM_LINUX_COMMAND_LINE = 0x47670006,
	STREAM_LINUX_AUXV = 0x47670008,
	STREAM_LINUX_MAPS = 0x47670009,
};

struct minidump_place {
	uint64_t offset, size;
};

struct container {
	struct arena *arena;
	struct byte_source *bytes;
	struct bytes directory;
	uint64_t promised; /* the end of the last thing that was seen to be in the file */
};

/* The entries of a list that the file still holds. */
struct container_list {
	struct bytes entries;
	size_t entry_size, count;
};

/* Fails for a stream that would be read and is past the limit. */
bool container_open(struct container *container, struct error *error);

/* Reads a size and an offset. */
struct minidump_place container_place(struct container *container, struct reader *reader);

/* Of size 0 if the directory has no such stream. */
struct minidump_place container_find(struct container *container, enum minidump_stream type);

/* As much as the file holds, with a NUL behind it. The caller limits the size of a place that is no stream. */
struct bytes container_load(struct container *container, struct minidump_place place);

/* A reader at the start of a stream. */
struct reader container_read(struct container *container, enum minidump_stream type);

struct container_list container_list(struct container *container, enum minidump_stream type, size_t entry_size);

/* The string at the offset, as UTF-8. NULL if it is empty, cut off or longer than a path. */
const char *container_string(struct container *container, uint64_t offset);

static inline struct reader container_reader(struct bytes bytes)
{
	return reader_of(bytes, (struct encoding){.word = 8});
}

static inline struct reader container_entry(const struct container_list *list, size_t index)
{
	return container_reader(bytes_slice(list->entries, index * list->entry_size, list->entry_size));
}
