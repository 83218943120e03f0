/* The modules of a core without NT_FILE, such as qemu-user's: from the auxiliary vector and the dynamic linker's list.
 */
#pragma once

#include "process/memory.h"
#include "process/module.h"

void link_map_add_modules(struct process *process);
