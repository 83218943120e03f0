/* Which of corewalk's operands are cores, and which is the executable. Their contents tell, not their order. */
#pragma once

#include "base/vec.h"

struct paths {
	const char **at;
	size_t count, room;
};

struct operands {
	const char *core, *executable; /* may have been set by options */
	struct paths cores;            /* in place of `core`, where there are several or a folder of them */
};

/* Returns what is wrong with them, or NULL. */
const char *operands_assign(struct arena *arena, const struct paths *given, struct operands *operands);
