/* Finding a module's separate debug file. */
#pragma once

#include "core/core.h"

/* NULL if there is none. Call module_debug_image(), which keeps the result. */
struct image *debug_file_find(struct core *core, struct module *module);

/* The file with this build ID in the debug folders, or NULL. */
struct image *debug_file_by_build_id(struct core *core, struct bytes build_id);
