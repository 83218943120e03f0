/* A program or library in the process, and its files. Nothing is opened before it is asked for. */
#pragma once

#include "core/elf.h"

struct core;

enum module_status {
	MODULE_UNTRIED,
	MODULE_FOUND,
	MODULE_UNVERIFIED, /* the core holds nothing to check the file by */
	MODULE_MISSING,
	MODULE_MISMATCH, /* a file of another build is there, and is not used */
	MODULE_MEMORY,   /* read from the core */
};

struct module {
	uint64_t start, end; /* another module may lie in a gap between them */
	uint64_t bias; /* an address in the process less the same in the file; final once module_image() has run */
	bool bias_known;
	const char *name; /* the base name of the path, or "[vdso]" */
	const char *path; /* as the core names it, less " (deleted)"; NULL if there never was a file */
	bool deleted;     /* the file was unlinked while it was mapped, so one at `path` is another */
	uint64_t dynamic; /* where the dynamic linker's list has the dynamic section, or 0 */

	/* From the image's first page in the core. Without that page there are no segments. */
	struct elf_header header;
	struct segments segments;
	struct bytes build_id, package_note;

	enum module_status status;
	const char *trouble; /* for a status that deserves a warning: the warning */
	struct image *image; /* also beside MODULE_MISMATCH, if the core holds the code */
	bool debug_tried;
	struct image *debug_image;

	/* What higher layers have worked out, each private to its layer. */
	struct module_cfi *cfi;
	struct module_symbols *symbols;
	struct module_dwarf *dwarf;
};

/* The module that is mapped at the address, or NULL. */
struct module *module_at(const struct core *core, uint64_t address);

/* The module's binary, or NULL. The first call looks for it and sets `status`. */
struct image *module_image(struct core *core, struct module *module);

/* The module's separate debug file, or NULL. */
struct image *module_debug_image(struct core *core, struct module *module);

/* The name and version of the package that .note.package names, or NULL. */
const char *module_package(struct core *core, struct module *module);

/* False if the module's program headers show that the address is not code. */
bool module_may_have_code(struct core *core, struct module *module, uint64_t address);
