/* Has corewalk-hook store a crash, so that its folder, quota and sandbox are the hook's own. */
#pragma once

#include "base/error.h"
#include "journal/entry.h"

/* `options` are more of the hook's arguments, and end with NULL. False if the hook could not be run. */
bool handoff_to_hook(struct arena *arena, const struct journal_crash *crash, char *const *options, struct error *error);
