/* The functions of the C library that end a process, or lead there. */
#pragma once

/* The roles of a function that is known to be the C library's. The name may be NULL. */
unsigned glibc_roles_by_name(const char *function);
