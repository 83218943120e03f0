/* Which functions fill a stack. */
#pragma once

#include "cause/inquiry.h"

struct recursion {
	VEC(const char *) names; /* sorted; a function without a name stands as recursion_name_of() gives it */
};

/* The functions that have a real share of the thread's frames, by many calls each. */
struct recursion recursion_find(struct inquiry *inquiry, const struct report_frames *frames);

/* The same for a summary: a script's functions if those recurse, and no build IDs. */
struct recursion recursion_to_show(struct inquiry *inquiry, const struct task *task);

/* The site's function or, without one, something that does not depend on where the module was loaded. */
const char *recursion_name_of(struct arena *arena, const struct report_site *site);
