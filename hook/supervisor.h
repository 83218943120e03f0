/* The half with privilege: it starts the other half, opens files for it, and ends it in time. It parses no core. */
#pragma once

#include "hook/arguments.h"
#include "hook/outputs.h"

struct supervision {
	struct outcome outcome; /* its strings end, but may hold anything */
	bool user_may_read;
};

/* Returns once no process of the other half can run any more, and closes standard input before. */
struct supervision supervisor_run(struct arena *arena, const struct arguments *arguments,
				  const struct outputs *outputs);
