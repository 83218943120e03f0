/* From addresses to functions, files and lines. */
#pragma once

#include "core/core.h"

/* One level of source at an address. Whatever is not known is NULL or 0. */
struct location {
	const char *function;
	const char *file;
	uint32_t line, column;
	const uint8_t *md5; /* of the file, 16 bytes */
};

/* All that is known of one address. */
struct place {
	uint64_t address;      /* within an instruction: for a return address, that less one */
	struct module *module; /* or NULL */
	const char *symbol;    /* the linker's name of the function, or NULL */
	uint64_t symbol_start;
	struct location *locations; /* inlined calls, innermost first, and last the function that holds them */
	size_t count;               /* at least 1 */
};

struct symbolize_options {
	bool names_only;
	const char *cache; /* the cache's folder, or NULL to use none */
};

/* Sets up the cache. Call it before anything reads the core's DWARF. */
void symbolize_start(struct core *core, const struct symbolize_options *options);

/* Fills in places of which the address is set, and perhaps the module. They must be sorted by it, and distinct. */
void symbolize_places(struct core *core, const struct symbolize_options *options, struct place *places, size_t count);
