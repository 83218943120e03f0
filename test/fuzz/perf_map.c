/* The text of a perf map. Whatever a line named must have a name afterwards. */
#include "runtime/jit/perf_map.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct warnings warnings = {.arena = &arena};
	struct ranges names = {0};
	char *text = memcpy(arena_array(&arena, size + 1, char), data, size);

	perf_map_parse(&warnings, "map", text, size, &names);
	ranges_find(&names, 0, NULL);
	vec_each (range, &names.all) {
		const struct range *found = ranges_find(&names, range->end - 1, NULL);
		if (!found || found->rank < range->rank || !*(char *)found->data || strpbrk(found->data, "\r\n"))
			abort();
	}
	arena_free(&arena);
	return 0;
}
