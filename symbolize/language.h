/* The names of languages in reports. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For a DW_LANG_ constant; NULL for one that has no name here. */
const char *language_name(uint64_t dwarf_language);

/* Whether a function's name needs those of the entries around it. */
bool language_has_scoped_names(uint64_t language);

/* C or C++. */
bool language_is_c_like(uint64_t language);

bool language_is_ada(uint64_t language);
