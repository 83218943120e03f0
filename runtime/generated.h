/* Code that a process made while it ran. */
#pragma once

#include "process/process.h"

/* Whether the address is in code that no file of a module holds. */
bool generated_code_at(struct process *process, uint64_t address);

/* The module "[jit]" of the mapping that holds the address, or NULL if none does. The first call for a mapping adds it
 * to the process's modules. */
struct module *generated_module(struct process *process, uint64_t address);
