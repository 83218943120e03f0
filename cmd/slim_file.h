/* corewalk --slim. */
#pragma once

#include "cmd/options.h"

/* Writes options->slim whole or not at all, readable by its owner alone. `report` is the one that was made with those
 * options. The error is about that file. */
bool slim_file_write(struct process *process, const struct report *report, const struct options *options,
		     struct error *error);
