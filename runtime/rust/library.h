/* Which code is Rust's standard library, which is linked into the program. */
#pragma once

#include "report/report.h"

/* Whether a source file is one of the standard library's. */
bool rust_is_library_file(const char *file);

/* The site's roles. It is known by its file; without one, by the crate that its symbol names. */
unsigned rust_roles(const struct report_site *site);

/* Whether the site is where the standard library ends the process for want of memory. */
bool rust_is_failed_allocation(const struct report_site *site);
