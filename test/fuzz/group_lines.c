/* The input is what corewalk-group reads. Complaints come in the order of the lines. */
#include "group/group_lines.h"

static void count_complaint(void *context, const char *name, uint64_t line, const char *cause)
{
	uint64_t *latest = context;

	if (!name || !cause || line < *latest)
		abort();
	*latest = line;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct groups groups = {.arena = &arena};
	struct group_lines *lines = group_lines_new(&groups, true);
	FILE *file = fmemopen((void *)data, size, "r");
	uint64_t latest = 0;

	lines->complain = count_complaint;
	lines->context = &latest;
	if (file) {
		group_lines_read(lines, file, "input", false);
		fclose(file);
	}
	groups_sort(&groups);
	vec_each (group, &groups.all)
		if (!(*group)->count || (*group)->count > INT64_MAX)
			abort();
	arena_free(&arena);
	return 0;
}
