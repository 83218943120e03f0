/* Ranges of addresses that may overlap, as they do when a code generator reuses its memory. */
#pragma once

#include "base/vec.h"

struct range {
	uint64_t start, end;
	uint64_t rank; /* where ranges overlap, the highest wins. Each has its own */
	void *data;
	uint64_t reach; /* the highest end in its subtree: the sorted array is a tree, whose root is its middle */
};

/* All zeros is empty. */
struct ranges {
	VEC(struct range) all;
	bool sorted;
};

/* Ignores an empty range. */
void ranges_add(struct arena *arena, struct ranges *ranges, struct range range);

/* The winner of the ranges that hold the address, or with `after` the next in rank. NULL if there is none.
 * The result is valid until the next ranges_add(). */
const struct range *ranges_find(struct ranges *ranges, uint64_t address, const struct range *after);
