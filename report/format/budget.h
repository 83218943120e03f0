/* Output that must stay below a size. It is written with less and less until it does. */
#pragma once

#include "base/writer.h"

/* How much of each list to write. */
struct allowance {
	size_t first_frames, other_frames; /* of the first stack, and of each other */
	size_t items;                      /* threads, or whatever else the output lists */
	size_t text;                       /* the bytes of one name or message */
};

void budget_write(struct arena *arena, struct writer *out, uint64_t limit,
		  void (*write)(void *context, struct writer *out, const struct allowance *allowance), void *context);

/* The text, with "..." in place of its end if it is longer than allowed. NULL gives NULL. */
const char *budget_text(struct arena *arena, const struct allowance *allowance, const char *text);
