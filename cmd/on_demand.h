/* The libraries that corewalk loads at their first call. */
#pragma once

/* Loads those that most reports need, so that forks do not each load them. A build that links them has no such
 * function. */
__attribute__((weak)) void on_demand_load_usual(void);
