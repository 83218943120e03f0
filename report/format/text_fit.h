/* Fitting text to a terminal's width. */
#pragma once

#include "base/writer.h"

/* How many columns the text takes at most, once it is escaped. */
size_t fit_width(const char *text);

/* The text, with "..." in place of its end if it is wider. */
const char *fit_end(struct arena *arena, const char *text, size_t width);

/* The text with "<...>" for the arguments of each template in it. */
const char *fit_templates(struct arena *arena, const char *name);

/* A function's name: without the arguments of its templates if it is wider, and then without its middle. */
const char *fit_name(struct arena *arena, const char *name, size_t width);

/* A file's base name, behind its folder where the name alone says little: "parser/mod.rs". */
const char *fit_file(const char *path);

/* A writer that passes lines on to `out`, and breaks those that are too wide between words. */
struct fitter {
	struct writer in;
	struct writer *out;
	struct arena *arena;
	size_t width;
	size_t lines; /* that have been passed on; flush `in` first */
	char *line;
	size_t length, room;
};

struct fitter *fit_open(struct arena *arena, struct writer *out, size_t width);
