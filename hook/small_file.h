/* Reading files and folders whose size is not known beforehand, as in /proc. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

#include <dirent.h>

/* Reads at most `limit` bytes, and puts a NUL behind them. arena_release() takes the result. False with errno set. */
bool small_file_read(struct arena *arena, int folder, const char *name, size_t limit, struct bytes *contents);

/* A listing that the arena closes, or NULL. */
DIR *small_file_list(struct arena *arena, int folder, const char *name);
