/* From the CORE operand to a source: a plain or compressed file, a pipe, an Apport report or an ABRT directory. */
#pragma once

#include "core/byte_source.h"
#include "core/input/options.h"

/* "-" is standard input. A stream has been read to its end on return, and source->lost says what was let go.
 * Such a byte is read again from a regular file, and otherwise adds a warning, so `warnings` must live as long as the
 * source. Returns NULL after an error. */
struct byte_source *input_open(struct arena *arena, const char *path, const struct input_options *options,
			       struct warnings *warnings, struct error *error);

/* The same for a descriptor, which is not closed. A regular file's must stay open while the source is used.
 * With a tap, even a regular file is read as a stream. */
struct byte_source *input_from_descriptor(struct arena *arena, int fd, const struct input_options *options,
					  struct warnings *warnings, struct error *error);
