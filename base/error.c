#include "base/error.h"

#include "base/limits.h"

#include <stdio.h>
#include <string.h>

bool error_set(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->text, sizeof error->text, format, arguments);
	va_end(arguments);
	return false;
}

void warnings_add(struct warnings *warnings, const char *format, ...)
{
	va_list arguments;

	if (warnings->lines.count >= LIMIT_WARNINGS) {
		if (warnings->lines.count == LIMIT_WARNINGS)
			vec_push(warnings->arena, &warnings->lines, "further warnings are left out");
		return;
	}
	va_start(arguments, format);
	char *line = arena_vprintf(warnings->arena, format, arguments);
	va_end(arguments);

	uint64_t key = map_key(line, strlen(line));
	const char *earlier = map_get(&warnings->seen, key);
	if (earlier && strcmp(earlier, line) == 0)
		return;
	map_put(warnings->arena, &warnings->seen, key, line);
	vec_push(warnings->arena, &warnings->lines, line);
}

void warnings_keep(struct warnings *warnings, size_t count)
{
	struct warnings all = *warnings;

	*warnings = (struct warnings){.arena = all.arena};
	for (size_t i = 0; i < min_u64(count, all.lines.count); i++)
		warnings_add(warnings, "%s", all.lines.at[i]);
}
