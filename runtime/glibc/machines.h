/* What glibc does differently on each architecture. */
#pragma once

#include "process/machine.h"

/* Of the blocks that malloc returns. */
unsigned glibc_malloc_alignment(const struct machine *machine);

/* Whether mutexes and their kin have the layout for 64 bits. */
bool glibc_has_wide_locks(const struct machine *machine);
