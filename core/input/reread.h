/* The bytes that a stream let go, from reading its file again.
 *
 * Nothing is read before a byte is asked for, and no further than that byte. What goes by on the way is kept as long as
 * there is room, so that a chain of pointers through a heap costs one more reading and not one for each pointer. */
#pragma once

#include "core/byte_source.h"
#include "core/input/options.h"

enum {
	REREAD_MAX_PASSES = 8 /* corewalk(1) states it */
};

/* The core in the regular file `fd`, which begins at `start` there and is `size` bytes long once unwrapped. */
struct byte_source *reread_open(struct arena *arena, int fd, uint64_t start, uint64_t size,
				const struct input_options *options);
