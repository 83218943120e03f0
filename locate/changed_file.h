/* A library whose file was changed under the process. The kernel then drops the process's own copies of its pages. */
#pragma once

#include "process/process.h"

/* The warning for a module that shows this, or NULL. Call it once the module's binary has been looked for. */
const char *changed_file_warning(struct process *process, const struct module *module);
