/* All that corewalk does with one core, in this process and with every detail asked for. */
#pragma once

#include "base/writer.h"
#include "core/byte_source.h"
#include "locate/files.h"
#include "report/format/format.h"

struct whole_run {
	struct bytes core;
	struct bytes binary; /* stands for the operand; no other file can be opened */

	/* All of these are optional. */
	const char *const *arguments; /* more of the command line, up to a NULL */
	int (*open)(void *context, enum files_origin origin, const char *path); /* takes the place of `binary` */
	void (*on_read)(uint64_t offset, size_t size);                          /* of the core, by any thread */
	void (*on_json)(void *context, struct bytes document);
	void *context;
	unsigned variant; /* 0 writes every format. Others choose a layout, and one format beside JSON */

	bool reported; /* the result */
};

/* Throws the output away. False if memory ran out. */
bool whole_run(struct whole_run *run);

/* Maps a file for good, or ends the program. */
struct bytes whole_run_load(const char *path);
