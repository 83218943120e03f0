/* Which of a Go program's code is the runtime's and the standard library's. */
#pragma once

#include "report/report.h"
#include "runtime/go/layout.h"

/* Whether Go's table, of whichever module, has named the site. */
static inline bool go_is_its_site(const struct report_site *site)
{
	return site->function && site->language && strcmp(site->language, "go") == 0;
}

/* Whether it has, and as this function. */
static inline bool go_site_is(const struct report_site *site, const char *function)
{
	return go_is_its_site(site) && strcmp(site->function, function) == 0;
}

/* The roles of a site in the runtime's module. */
unsigned go_roles(struct go *go, const struct report_site *site);
