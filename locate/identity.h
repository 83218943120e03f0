/* Whether a file is the build that a module was loaded from. */
#pragma once

#include "elf/image.h"
#include "process/process.h"

struct identity {
	enum module_status status; /* MODULE_FOUND, MODULE_UNVERIFIED or MODULE_MISMATCH */
	const char *difference;    /* of a mismatch */
};

struct identity identity_check(struct process *process, const struct module *module, const struct image *image);

/* "build ID 41d2..., the core has 9c1e..." */
const char *identity_both_ids(struct arena *arena, struct bytes of_file, struct bytes of_core);

/* Whether the module has an ID, and it is the image's. */
bool identity_has_id(const struct module *module, const struct image *image);
