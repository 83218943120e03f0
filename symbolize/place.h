/* What is known of an address in code. */
#pragma once

#include "process/process.h"

/* One level of source at an address. Whatever is not known is NULL or 0. */
struct location {
	const char *function;
	const char *linkage_name; /* as DWARF has it */
	const char *file;
	const char *language; /* as reports name it */
	uint32_t line, column;
	const uint8_t *md5; /* of the file, 16 bytes */
};

/* All that is known of one address. */
struct place {
	uint64_t address;      /* within an instruction: for a return address, that less one */
	struct module *module; /* or NULL */
	const char *symbol;    /* the linker's name of the function, or NULL */
	uint64_t symbol_start;
	const char *twin;           /* another function that has the same code, or NULL; see symbolize/folded.h */
	struct location *locations; /* inlined calls, innermost first, and last the function that holds them */
	size_t count;               /* at least 1 */
};
