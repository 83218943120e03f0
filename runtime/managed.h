/* What the readers of virtual machines with a moving heap have in common. */
#pragma once

#include "runtime/runtime.h"

enum {
	MANAGED_MAX_TEXT = 4096,      /* characters of a name or a message */
	MANAGED_MAX_TABLE = 16 << 20, /* bytes of one function's code, or of a table that describes it */
	MANAGED_MAX_INLINED = 256,    /* calls within one frame */
};

/* The number at the address, or 0 if it cannot be read: for pointers and counts, where 0 leads nowhere. */
static inline uint64_t managed_read(struct process *process, uint64_t address, size_t size)
{
	uint64_t value;

	return memory_uint(process, address, size, &value) ? value : 0;
}

/* Counts bytes of code and tables that are searched. False, with a warning, once `spent` is past the limit. */
bool managed_spend(struct process *process, uint64_t *spent, uint64_t bytes);

/* Whether a frame may have so many inlined calls, and a table or a function's code so many bytes. If not, they warn. */
bool managed_inlining_fits(struct process *process, uint64_t count);
bool managed_table_fits(struct process *process, uint64_t size);

/* UTF-8 for characters of one byte (Latin-1) or of two (UTF-16, little-endian). */
const char *managed_text(struct arena *arena, struct bytes characters, unsigned width);

typedef VEC(struct script_frame) managed_frames;

/* Appends a frame. Equal locations, by the addresses of their strings, are kept once in `locations`. */
void managed_push(struct arena *arena, struct map *locations, managed_frames *frames, struct location location,
		  unsigned roles);

/* Marks all frames from `first` on as inlined, but for the last. */
void managed_mark_inlined(managed_frames *frames, size_t first);

/* Gives the sink the frames, before `host` or in its place, and empties the list. */
void managed_flush(struct process *process, managed_frames *frames, const struct report_frame *host, bool replace,
		   struct frame_sink *out);
