/* Reads a core that cannot be read twice: unwraps it, and keeps what a report may need. */
#pragma once

#include "core/byte_source.h"
#include "core/input/flow.h"
#include "core/input/options.h"

/* Returns NULL after an error. */
struct byte_source *stream_read(struct arena *arena, struct flow *flow, const struct input_options *options,
				struct warnings *warnings, struct error *error);

/* Leaves `flow` at the core itself, and returns its first bytes. Sets `executable` if a wrapper names it. */
struct bytes stream_unwrap(struct arena *arena, struct flow **flow, const char **executable);
