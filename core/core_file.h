/* The parts of an ELF core's file, for the code that reads and writes one. */
#pragma once

#include "core/byte_source.h"
#include "process/process.h"

/* Where a note's data lies. Most is never read: the vector registers alone take kilobytes for each thread. */
struct note {
	uint32_t type, size;
	uint64_t offset;
};

/* An entry of NT_FILE. */
struct mapped_file {
	uint64_t start, end;
	uint64_t offset; /* in bytes */
	const char *path;
};

struct core_file {
	struct byte_source *bytes;
	struct segments segments; /* as the core lists them */
	VEC(struct note) thread_notes;
	size_t signalled; /* the index in the notes of the thread with the signal */
	VEC(struct mapped_file) files;
};
