/* What other tools call our architectures. */
#pragma once

/* The name itself where Sentry has no other. */
const char *machines_sentry_name(const char *name);
