/* Finding a module's binary, and checking that it is the build that ran. */
#pragma once

#include "locate/files.h"

/* A locator for one process. It has a copy of `files`. */
struct locator *locate_start(struct arena *arena, const struct files *files);
