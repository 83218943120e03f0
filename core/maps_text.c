#include "core/maps_text.h"

#include <inttypes.h>
#include <stdio.h>

/* The kernel writes a path's line ends as \012. */
static const char *unescape(char *path)
{
	for (char *found = path; (found = strstr(found, "\\012")); found++) {
		*found = '\n';
		memmove(found + 1, found + 4, strlen(found + 4) + 1);
	}
	return path;
}

void maps_text_parse(struct process *process, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		struct mapping mapping = {.flags_known = true};
		char access[5];
		int path_at = 0;
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start, &mapping.end,
			   access, &mapping.file_offset, &path_at) != 4 ||
		    !path_at || mapping.start >= mapping.end)
			continue;
		mapping.flags = (strchr(access, 'r') ? PF_R : 0u) | (strchr(access, 'w') ? PF_W : 0u) |
				(strchr(access, 'x') ? PF_X : 0u);
		mapping.dumped = mapping.flags & PF_R ? mapping.end - mapping.start : 0;
		if (line[path_at] == '/')
			mapping.path = unescape(line + path_at);
		vec_push(process->arena, &process->memory.mappings, mapping);
	}
	mappings_sort(&process->memory);
}
