/* One real core with the files that its report needs, all mapped once and run many times.
 *
 * The linker sends the calls that make an image of a file here, and those that start a thread, so that a run is
 * repeatable. */
#pragma once

#include "base/map.h"
#include "base/reader.h"
#include "base/vec.h"

#include <sys/stat.h>

enum {
	SITE_SPOTS = 64
};

/* Bytes that a clean run read. */
struct spot {
	uint64_t offset, size;
	uint64_t address; /* in the crashed process, or 0 */
};

/* One way in which the program reads a file, such as one member of one structure, and a fair choice of its reads. */
struct site {
	uint64_t reads;
	struct spot spots[SITE_SPOTS];
};

struct sample_file {
	const char *path;
	int fd;
	struct stat status;
	uint8_t *data; /* a private mapping */
	size_t size;   /* which damage may lessen */
	bool damaged;
	VEC(struct site *) sites;
	struct map sites_by_key;
};

struct sample {
	struct arena *arena;
	VEC(const char *) arguments;
	bool system_debug;               /* most do without, since inflating it would be nearly all of a run */
	VEC(struct sample_file *) files; /* the core comes first */
	struct encoding encoding;
	bool sealed;      /* no more files are opened */
	const char *flaw; /* of the last run, or NULL */
};

/* From a folder of make-inputs. Makes one clean run, to learn what it reads. NULL if that gives no report. */
struct sample *sample_open(struct arena *arena, const char *folder);

/* Runs corewalk on the files as they are now, and sets `flaw`. Says whether there was a report.
 * See struct whole_run for the variant. */
bool sample_run(struct sample *sample, unsigned variant);
