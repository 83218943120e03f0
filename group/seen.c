#include "group/seen.h"

#include <string.h>
#include <sys/stat.h>

static time_t by_folder(const char *path)
{
	const char *end = path ? strrchr(path, '/') : NULL;
	const char *slash = end ? memrchr(path, '/', (size_t)(end - path)) : NULL;
	struct tm parts = {0};

	return end && strptime(slash ? slash + 1 : path, "%Y%m%dT%H%M%SZ", &parts) ? timegm(&parts) : 0;
}

static time_t by_file(const char *path)
{
	struct stat status;

	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_mtime : 0;
}

time_t seen_at(const char *report_path, const char *core_path)
{
	return by_folder(report_path) ?: by_file(core_path) ?: by_file(report_path);
}
