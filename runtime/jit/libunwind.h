/* The procedures and tables that were given to libunwind's _U_dyn_register(). */
#pragma once

#include "runtime/jit/registry.h"

/* Adds the entries of the unw_dyn_info_list_t at the address. */
void libunwind_read(struct registry *registry, uint64_t list);

/* Whether the words at the address look like a list that has entries. */
bool libunwind_is_list(struct process *process, uint64_t address);
