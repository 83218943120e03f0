/* The pages that the stream let go, from the crashed process itself. The kernel holds that until the pipe is closed. */
#pragma once

#include "core/byte_source.h"
#include "process/process.h"

/* For byte_source.spare of the core that `process` was opened from. `fd` is the process's memory by address. */
struct byte_source *held_memory_open(const struct process *process, int fd);
