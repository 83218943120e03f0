/* The CFI of a module: its .eh_frame, and the .debug_frame of its binary or debug file. */
#pragma once

#include "cfi/table.h"
#include "process/process.h"

/* The tables of one image. One that the image lacks is empty. */
struct cfi_table *cfi_eh_frame_of(const struct image *image, uint64_t bias);
struct cfi_table *cfi_debug_frame_of(const struct image *image, uint64_t bias);

/* The same of a module, opened once. */
struct cfi_table *cfi_module_eh_frame(struct process *process, struct module *module);
struct cfi_table *cfi_module_debug_frame(struct process *process, struct module *module);

/* The FDE that covers an address in the process. */
bool cfi_module_find(struct process *process, struct module *module, uint64_t address, struct fde *fde);
