#include "report/format/machines.h"

#include <string.h>

const char *machines_sentry_name(const char *name)
{
	if (strcmp(name, "aarch64") == 0)
		return "arm64";
	return strcmp(name, "i386") == 0 ? "x86" : name;
}
