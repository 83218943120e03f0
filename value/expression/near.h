/* The names that a mistyped one may have been meant for. */
#pragma once

#include "value/type.h"

enum {
	NEAR_MAX_NAMES = 3
};

/* Set `wanted`, and leave the rest zero. */
struct near {
	const char *wanted;
	const char *names[NEAR_MAX_NAMES];
	size_t count, distance;
};

/* `context` is a struct near. */
void near_offer(void *context, const char *name);

/* Offers the members of a structure, and those of its bases. */
void near_offer_members(struct near *near, struct type *type);

/* "; did you mean a or b?", or "". */
const char *near_advice(struct arena *arena, const struct near *near);
