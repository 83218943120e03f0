/* The variables of a report's frames. A recursion has millions of frames at a few sites, so those at one site share one
 * struct report_extra, whose lists are the first frame's. Of the others it holds only the values that differ. */
#pragma once

#include "report/report.h"

/* A reader of one list. */
struct report_listing {
	struct report_variable variable; /* the current one */
	const struct report_variable *next;
	size_t left;
	const char *changes;
};

struct report_listing report_args(const struct report_frame *frame);
struct report_listing report_locals(const struct report_frame *frame);

/* Moves to the first or the next variable. False past the last. */
bool report_next_variable(struct report_listing *listing);

/* Has the frame share the extra. Call report_add_change() for each of its arguments, and then for each local. */
void report_share_extra(struct report_frame *frame, struct report_extra *extra);

/* Whether another frame may share it. */
bool report_can_share(const struct report_extra *extra);

/* What the latest frame has in the place of `first`, a variable of the extra's lists. The texts are copied. */
void report_add_change(struct arena *arena, struct report_extra *extra, const struct report_variable *first,
		       const char *value, const char *pretty);
