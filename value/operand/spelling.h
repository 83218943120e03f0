/* From an offset into an object to the member or element that the source names. */
#pragma once

#include "value/value.h"

/* An object with its expression. Its value has failed, but keeps its type, where the address is not known. */
struct spelled {
	const char *text;
	struct value value;
};

/* So many bytes from some object's start, and perhaps an index that counts in steps of `scale`. */
struct reach {
	int64_t offset;
	uint64_t size;
	uint64_t scale;    /* 0 without an index */
	const char *index; /* NULL if it has no name */
};

/* Both are false unless exactly one member or element lies there and has that size. */
bool spelling_within(struct spelled whole, struct reach reach, struct spelled *part);
bool spelling_behind(struct spelled pointer, struct reach reach, struct spelled *part);
