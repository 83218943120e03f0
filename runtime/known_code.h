/* Lists of the functions and modules that a runtime knows by name. */
#pragma once

#include "report/report.h"

/* By plain name: see demangle_plain_name(). One that ends with '*' is a prefix. One that begins with '_' counts only if
 * the full name does too. A list ends with a NULL name. */
struct known_function {
	const char *name;
	unsigned roles;
};

/* The roles of the first entry that fits, or 0. The function may be NULL. */
unsigned known_function_roles(const struct known_function *known, const char *function);

/* Whether the name, which may be NULL, begins with one of the prefixes, which end with NULL. */
bool known_prefix(const char *const *prefixes, const char *name);

/* ROLE_SYSTEM if the name of the site's module does, or else 0. */
unsigned known_system_module(const char *const *prefixes, const struct report_site *site);
