/* One line to syslog, and to standard error for whoever runs the hook by hand. */
#pragma once

#include "hook/settings.h"

#include <syslog.h>

/* The line may hold any bytes: they are escaped. Standard error gets only warnings and errors. */
void log_line(struct arena *arena, const struct settings *settings, int priority, const char *subject,
	      const char *line);
