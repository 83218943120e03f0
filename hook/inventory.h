/* The crashes that the store holds, and dropping them. A crash's folder belongs to its user, who may have changed
 * anything in it. */
#pragma once

#include "base/vec.h"

#include <sys/types.h>

#define FILE_JSON "report.json"
#define FILE_TEXT "report.txt"
#define FILE_CORE "core.zst"
#define FILE_COUNT "count"
#define UNFINISHED_PREFIX ".new-"

enum {
	SIGNATURE_LENGTH = 16
};

struct stored_crash {
	const char *name;
	const char *signature; /* within the name */
	uid_t owner;
	uint64_t core_size, other_size; /* on the disk */
};

struct inventory {
	int store;
	VEC(struct stored_crash) crashes; /* oldest first */
	uint64_t core_size, other_size;   /* of all */
};

/* TIME.NAME.PID.SIGNATURE, which sorts by time. Of `name` and `signature`, only harmless characters are taken. */
const char *inventory_folder_name(struct arena *arena, uint64_t time, const char *name, uint64_t pid,
				  const char *signature);

/* The signature in a folder's name, or NULL if the name is not of our making. */
const char *inventory_signature(const char *folder_name);

/* With `sweep`, which needs the lock, removes what a hook that was killed left unfinished. */
struct inventory inventory_take(struct arena *arena, int store, bool sweep);

/* Frees at least `size` bytes if it can: cores first, and reports only once there is no core. Each time it takes the
 * oldest of the user who has the most. */
void inventory_drop(struct arena *arena, const struct inventory *inventory, uint64_t size);

/* Opens a folder of the store without following a link. */
int inventory_open_folder(int store, const char *name);

/* Removes the files that we put into a folder, and then the folder unless it holds others. */
void inventory_remove(int store, const char *name);
