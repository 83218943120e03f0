/* A module's image, put together from the core's memory. */
#pragma once

#include "process/process.h"

/* NULL unless the core holds all of the module's code. The image has no sections, and each of its segments ends where
 * the core's part of it does. */
struct image *loaded_image_rebuild(struct process *process, const struct module *module);

/* The vDSO, which is mapped whole, sections and all. NULL if the core lacks it. */
struct image *loaded_image_of_vdso(struct process *process, const struct module *module);
