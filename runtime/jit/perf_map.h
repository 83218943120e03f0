/* The maps that runtimes write for perf: a line `START SIZE NAME` for each function, the numbers in hex. */
#pragma once

#include "base/error.h"
#include "runtime/jit/ranges.h"

enum {
	PERF_MAP_MAX_SIZE = 512 << 20
};

/* Adds a range for each line, whose data is the name; a later line outranks an earlier one. The text must end with a
 * NUL at `size`, and is cut into the names. Lines of another form cost one warning. */
void perf_map_parse(struct warnings *warnings, const char *path, char *text, size_t size, struct ranges *names);

/* The same for a file or pipe, plain or gzipped, which it closes. One that cannot be read costs a warning. */
void perf_map_read(struct warnings *warnings, const char *path, int fd, struct ranges *names);
