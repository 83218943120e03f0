/* From the CORE operand to a source: a plain or compressed file, a pipe, an Apport report or an ABRT directory. */
#pragma once

#include "core/machine.h"
#include "core/source.h"

struct elf_header;

enum {
	INPUT_DEFAULT_BUDGET = 32 << 20
};

/* All of these concern streams, which is whatever is not a plain core in a regular file. */
struct input_options {
	bool spool;               /* keep all of it */
	bool progress;            /* standard error is a terminal */
	int spool_fd;             /* if above 0, an empty file in memory in place of one in TMPDIR; it is not closed */
	uint64_t spool_room;      /* the most that the file may hold. 0 is no limit */
	const char *way_to_spool; /* for the warning that a page was let go. NULL stands for "--spool" */
	uint64_t budget;          /* see core/input/plan.h. 0 stands for INPUT_DEFAULT_BUDGET */

	/* As in core_options. Without it no stack pointer is known, and stacks count against the budget. */
	const struct machine *(*find_machine)(const struct elf_header *header);

	/* If set, is shown every byte of the decompressed core once, in order, whether it is kept or not. */
	void (*tap)(void *context, struct bytes bytes);
	void *tap_context;
};

/* "-" is standard input. A stream has been read to its end on return, and source->lost says what was let go.
 * Reading such a byte adds a warning, so `warnings` must live as long as the source. Returns NULL after an error. */
struct source *input_open(struct arena *arena, const char *path, const struct input_options *options,
			  struct warnings *warnings, struct error *error);

/* The same for a descriptor, which is not closed. A regular file's must stay open while the source is used.
 * With a tap, even a regular file is read as a stream. */
struct source *input_from_descriptor(struct arena *arena, int fd, const struct input_options *options,
				     struct warnings *warnings, struct error *error);
