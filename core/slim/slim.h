/* Slim cores: the notes and a choice of pages.
 *
 * A slim core is an ELF core with one PT_LOAD for each run of kept pages, so a debugger finds no memory where none was
 * kept, and not zeros. The walk needs the mappings' true extents and flags, so a note lists the segments of the whole
 * core and where each kept piece lay in it; docs/hook.md has its layout. */
#pragma once

#include "process/process.h"

struct slim_range {
	uint64_t start, end;
};

/* The addresses to keep. Start with {.process = process}. */
struct slim {
	struct process *process;
	VEC(struct slim_range) ranges; /* in any order, and they may overlap */
};

/* Keeps the pages that the range touches, as far as the core has them. The range stops at the ends of the addresses. */
void slim_keep(struct slim *slim, uint64_t address, uint64_t before, uint64_t after);

/* Keeps every page that has been read so far. The core must have been opened with record_pages. */
void slim_keep_served(struct slim *slim);

/* Keeps what gdb reads to list the libraries and the threads. */
void slim_keep_for_debuggers(struct slim *slim);

struct slim_output {
	void (*put)(void *context, const void *data, size_t size);
	void *context;
};

/* Writes the slim core from start to end. */
void slim_write(struct slim *slim, struct slim_output output);
