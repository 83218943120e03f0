/* The hook's configuration file. */
#include "hook/settings.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct warnings warnings = {.arena = &arena};
	struct settings settings = settings_default;

	settings_parse(&arena, &settings, (struct bytes){data, size}, &warnings);
	assert(*settings.dir == '/' && settings.walk_timeout && settings.quota <= INT64_MAX / 4);
	arena_free(&arena);
	return 0;
}
