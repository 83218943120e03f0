/* Finding the files that hold a module's debug information. Each function returns NULL if there is none. */
#pragma once

#include "core/core.h"

/* The separate debug file, or else the binary's MiniDebugInfo. Call module_debug_image(), which keeps the result. */
struct image *debug_file_find(struct core *core, struct module *module);

/* The file that dwz moved shared DWARF to, which `holder` names in .gnu_debugaltlink or .debug_sup. Its identity is
 * checked, and a warning says so if it is named but not found. */
struct image *debug_file_alternate(struct core *core, const struct image *holder);

/* The module's package of split units (.dwp), and the file of one split unit (.dwo). `folder` is the unit's
 * DW_AT_comp_dir, or NULL. Only the units' IDs tell whether these are the right ones: the caller checks, and warns. */
struct image *debug_file_package(struct core *core, struct module *module);
struct image *debug_file_split(struct core *core, struct module *module, const char *folder, const char *name);
