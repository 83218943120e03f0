/* A name or a message that is longer than its limit ends with "...". */
#pragma once

#include "process/process.h"

/* The text, with that mark if it is not whole. NULL stays NULL. */
const char *cut_text_mark(struct arena *arena, const char *text, bool is_cut);

/* The string at the address, cut at `limit` bytes. NULL if a gap comes before its end. */
const char *cut_text_read(struct process *process, uint64_t address, size_t limit);
