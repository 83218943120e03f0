/* One short name for one bug. docs/causes.md defines it: a change to what goes into it needs a new version. */
#pragma once

#include "cause/inquiry.h"

/* Sets the crash's signature from its kind and message, and from the culprit's frames from `first` on. */
void signature_set(struct inquiry *inquiry, size_t first);

/* What stands for a native frame, whose `caller` may be NULL; NULL if the frame does not count. */
const char *signature_line_for_frame(struct arena *arena, const struct report_frame *frame,
				     const struct report_frame *caller);

/* The part of a failed assertion's message that a rebuild does not change. */
const char *signature_assertion_of(const char *message);
