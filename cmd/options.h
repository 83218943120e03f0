/* The command line of corewalk. */
#pragma once

#include "cmd/operands.h"
#include "core/input/input.h"
#include "locate/files.h"
#include "report/build/build.h"
#include "report/format/format.h"

struct options {
	const char *core;   /* with `pid`, the process's folder in /proc */
	struct paths cores; /* in place of `core`, where there are several or a folder of them */
	int32_t pid;
	double timeout;   /* in seconds, or 0 */
	const char *slim; /* where to write a slim copy, or NULL */
	struct input_options input;
	struct files files;
	struct build_options build;
	const struct format *format;
	struct format_options output;
};

/* Exits after --help, --version and wrong usage. */
void options_parse(struct arena *arena, int argc, char **argv, struct options *options);

/* Makes them those for one core. */
void options_set_core(struct arena *arena, struct options *options, const char *core);
