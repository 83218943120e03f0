/* Images that no list names, known by their ELF headers in memory: one that a program unpacked or loaded by itself, and
 * all of them in a core without an auxiliary vector. */
#pragma once

#include "process/mappings.h"

enum {
	LOOSE_MAPPINGS_BEFORE_CODE = 3 /* how far back a header is looked for */
};

/* Where the image begins whose code is this mapping, which has no module; or 0. `found` receives its headers. */
uint64_t loose_images_start(struct process *process, const struct mapping *code, struct module *found);

/* Adds a module for each such image. */
void loose_images_add(struct process *process);
