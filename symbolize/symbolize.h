/* From addresses to functions, files and lines. */
#pragma once

#include "symbolize/place.h"

struct symbolize_options {
	bool names_only;
	const char *cache; /* the cache's folder, or NULL to use none */
};

/* Sets up the cache. Call it before anything reads the core's DWARF. */
void symbolize_start(struct process *process, const struct symbolize_options *options);

/* Fills in places of which the address is set, and perhaps the module. They must be sorted by it, and distinct. */
void symbolize_places(struct process *process, const struct symbolize_options *options, struct place *places,
		      size_t count);
