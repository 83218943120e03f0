/* Compressing a core into a file, within limits. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

struct packer;

struct packer_limits {
	uint64_t core_size; /* before compression */
	uint64_t file_size;
};

/* Starts the file afresh. */
struct packer *packer_open(struct arena *arena, int fd, struct packer_limits limits);

/* After the first failure this does nothing. It fits slim_output.put, with the packer as the context. */
void packer_put(void *context, const void *data, size_t size);

/* NULL if all was written. Otherwise the file is empty, and the result says why: "it is larger than...". */
const char *packer_finish(struct packer *packer);
