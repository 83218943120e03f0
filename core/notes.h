/* What a core's notes say of the process and its threads. */
#pragma once

#include "core/core_file.h"

/* A broken note costs a warning and what follows it in its segment. */
bool notes_read(struct core_file *core, struct process *process, struct error *error);
