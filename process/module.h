/* A program or library in the process, and its files. Nothing is opened before it is asked for. */
#pragma once

#include "process/mappings.h"

/* The module that is mapped at the address, or NULL. */
struct module *module_at(const struct process *process, uint64_t address);

/* The module's binary, or NULL. The first call looks for it and sets `status`. */
struct image *module_image(struct process *process, struct module *module);

/* The module's separate debug file, or NULL. */
struct image *module_debug_image(struct process *process, struct module *module);

/* The name and version of the package that .note.package names, or NULL. */
const char *module_package(struct process *process, struct module *module);

/* False if the module's program headers show that the address is not code. */
bool module_may_have_code(struct process *process, struct module *module, uint64_t address);
