/* From the CORE operand to a source. */
#pragma once

#include "core/source.h"

struct input_options {
	bool spool;    /* keep all of a stream */
	bool progress; /* standard error is a terminal */
};

/* "-" is standard input. Returns NULL after an error. */
struct source *input_open(struct arena *arena, const char *path, const struct input_options *options,
			  struct warnings *warnings, struct error *error);
