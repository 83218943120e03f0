/* The command line of corewalk. */
#pragma once

#include "core/input.h"
#include "report/format.h"
#include "triage/triage.h"

struct options {
	const char *core;
	const char *slim; /* where to write a slim copy, or NULL */
	struct input_options input;
	struct files files;
	struct triage_options triage;
	const struct format *format;
	struct format_options output;
};

/* Exits after --help, --version and wrong usage. */
void options_parse(struct arena *arena, int argc, char **argv, struct options *options);
