/* The functions of the C library that end a process, or lead there. */
#pragma once

#include <stdbool.h>

/* The roles of a function that is known to be the C library's. The name may be NULL. */
unsigned glibc_roles_by_name(const char *function);

/* Whether a function of the C library's with this name is the first of a thread. */
bool glibc_is_entry_name(const char *name, bool interrupted);
