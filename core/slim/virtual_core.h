/* The core that the kernel would write of a process with another kind of source. Its memory is read when asked for. */
#pragma once

#include "core/core_file.h"

/* The architecture must be known. */
const struct core_file *virtual_core_of(struct process *process);

/* Where a mapping begins in it. */
uint64_t virtual_core_offset(const struct core_file *core, const struct process *process,
			     const struct mapping *mapping);
