/* The search for the function that holds an address, where no symbol says. */
#pragma once

#include "arch/analysis/function.h"

/* `gap` is the stretch of code around the address that no known function claims, and `text` all code of the module.
 * Returns the interval for the address in a function whose entry is proven or called, or NULL. */
const struct interval *search_interval(struct analyzer *analyzer, uint64_t address, bool alternate_mode,
				       struct span gap, struct span text);
