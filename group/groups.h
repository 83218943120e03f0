/* Reports, counted by signature or fingerprint. A group keeps the least of the texts that it has been given, so the
 * result depends neither on the order of the reports nor on how they were divided and merged. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

#include <time.h>

enum {
	GROUP_EXAMPLES = 3
};

/* Any of the texts may be NULL. */
struct group {
	const char *signature;
	uint64_t count;
	const char *kind, *function, *summary; /* of one report */
	const char *examples[GROUP_EXAMPLES];  /* where to find some of the crashes: sorted, with any NULLs last */
	bool by_fingerprint;                   /* `signature` holds that */
	const char *stack;                     /* of the same report as the summary, a frame on each line */
	time_t first_seen, last_seen;          /* 0 if not known */
};

struct groups {
	struct arena *arena;
	VEC(struct group *) all;
	struct map by_signature[2]; /* by group.by_fingerprint */
};

/* Merges one report, or the group of several, and copies the texts that it keeps. False if the count would pass
 * INT64_MAX, which is the most that can be read back. */
bool groups_add(struct groups *groups, const struct group *more);

/* Puts the most frequent first. */
void groups_sort(struct groups *groups);
