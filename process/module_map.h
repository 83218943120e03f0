/* Which modules the process had, and where. */
#pragma once

#include "process/memory.h"
#include "process/module.h"

/* Fills core->modules and core->executable, and gives each mapping its module. */
void module_map_build(struct process *process);

/* Adds a module whose image begins at `start`, and reads its headers and build ID if the core has them. */
struct module *module_map_add(struct process *process, const char *path, uint64_t start);

/* Reads the headers at the module's start, which give its bias. False if the core has none there. */
bool module_map_read_headers(struct process *process, struct module *module);

/* Gives the module the mappings that have none: from `start` to `end`, or of each of its segments. */
void module_map_claim_range(struct process *process, struct module *module, uint64_t start, uint64_t end);
void module_map_claim(struct process *process, struct module *module, struct segments segments);

/* The bias of an image with these segments whose first byte is mapped at `start`. False without a PT_LOAD. */
bool module_map_bias(struct segments segments, uint64_t start, uint64_t *bias);

/* The address of the dynamic linker's r_debug, which it leaves in the program's dynamic section; or 0. */
uint64_t module_map_debug_address(struct process *process, const struct module *module, struct segments segments);
