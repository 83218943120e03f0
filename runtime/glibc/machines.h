/* What glibc does differently on each architecture. */
#pragma once

#include "process/machine.h"

/* Of the blocks that malloc returns. */
unsigned glibc_malloc_alignment(const struct machine *machine);
