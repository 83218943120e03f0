/* What went wrong: an error ends the work, and a warning goes into the report. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

/* One line without the program's name, and without the core's: cmd/ adds those. */
struct error {
	char text[512];
};

/* Always returns false, so that a failure is `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct warnings {
	struct arena *arena;
	VEC(const char *) lines;
	struct map seen; /* by map_key() of the line */
};

/* Adds a line, unless it is there already. Past LIMIT_WARNINGS, one last line says that there were more. */
void warnings_add(struct warnings *warnings, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Forgets all but the first `count` lines. */
void warnings_keep(struct warnings *warnings, size_t count);
