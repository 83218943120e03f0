/* The folder of crashes, and a crash that is to go into it. */
#pragma once

#include "hook/outputs.h"

#include <sys/types.h>

struct store {
	struct arena *arena;
	const struct settings *settings;
	int fd;
};

struct store_entry {
	const char *name; /* from inventory_folder_name(). store_add() changes one that is taken */
	uid_t owner;
	gid_t group;
	const struct outputs *outputs;
	enum keep core;     /* store_add() lowers it to what was stored */
	enum keep fallback; /* what takes the place of a full core for which there is no room */

	/* Set by store_add(). */
	bool stored;         /* false if the crash was only counted */
	uint64_t count;      /* of the crashes with this owner and signature, in a crash loop; otherwise 0 */
	const char *no_core; /* why `core` was lowered, or NULL */
};
