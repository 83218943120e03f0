/* Opening files is most of the work where frames lie in hundreds of libraries. Once many have been asked for, a second
 * thread opens the others under the paths that the core names. */
#pragma once

#include "locate/search.h"

/* Starts that thread at once if a stack suggests so many. It then works while the modules are told apart. */
void read_ahead_prepare(struct process *process);

/* The file at the module's own path, if it is open already. Otherwise NULL, and the caller opens it. */
struct image *read_ahead_take(struct process *process, const struct module *module);
