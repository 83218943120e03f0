/* From what the user named to the source of a process. */
#pragma once

#include "core/source_kind.h"

struct process_source *sources_open(struct arena *arena, const struct source_request *request);
