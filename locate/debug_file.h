/* Finding the files that hold a module's debug information. An image is NULL if there is none. */
#pragma once

#include "process/process.h"

/* The separate debug file, or else the binary's MiniDebugInfo. Call module_debug_image(), which keeps the result. */
struct image *debug_file_find(struct process *process, struct module *module);

/* The file that dwz moved shared DWARF to, which `holder` names in .gnu_debugaltlink or .debug_sup. Its identity is
 * checked, and a warning says so if it is named but not found. */
struct image *debug_file_alternate(struct process *process, const struct image *holder);

/* Only a unit's ID tells whether a file of split DWARF is the right one, so the caller is offered each in turn. */
struct split_taker {
	bool (*take)(struct split_taker *taker, const struct image *image);
};

/* Offer the module's packages of split units (.dwp), or the files of one split unit (.dwo), and say whether one was
 * taken. `folder` is the unit's DW_AT_comp_dir, or NULL. */
bool debug_file_package(struct process *process, struct module *module, struct split_taker *taker);
bool debug_file_split(struct process *process, struct module *module, const char *folder, const char *name,
		      struct split_taker *taker);
