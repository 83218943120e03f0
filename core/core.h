/* A core: the process, its threads, its memory and its modules. */
#pragma once

#include "base/error.h"
#include "core/elf.h"
#include "core/files.h"
#include "core/machine.h"
#include "core/memory.h"
#include "core/module.h"
#include "core/notes.h"
#include "core/source.h"

struct core_options {
	/* The descriptor for the core's architecture, or NULL if there is none. */
	const struct machine *(*find_machine)(const struct elf_header *header);
	struct files files;
	bool record_pages; /* see memory.served */
};

struct core {
	struct arena *arena; /* owns everything that is read or worked out from this core */
	struct warnings *warnings;
	struct source *source;
	struct files files;

	struct elf_header header;
	struct encoding encoding;
	struct segments segments;      /* as the core lists them */
	uint64_t missing_size;         /* how many bytes the headers promise beyond the file's end */
	const struct machine *machine; /* NULL for an architecture that we do not know */
	uint64_t code_mask;            /* the bits of a code address that say where the code is */

	struct notes notes;
	struct memory memory;
	VEC(struct module *) modules; /* by address */
	struct module *executable;    /* NULL if the core does not tell */

	struct cache *cache; /* private to symbolize/; NULL for none */
};

/* Reads the headers and notes, and maps the modules. Damage that leaves anything to report becomes a warning.
 * Returns NULL after an error. */
struct core *core_open(struct arena *arena, struct source *source, const struct core_options *options,
		       struct warnings *warnings, struct error *error);
