/* Python's dictionaries and sets, and the attributes of its objects. */
#pragma once

#include "runtime/python/objects.h"

/* A place in a table of entries. That of an object of another type has none. */
struct python_cursor {
	uint64_t key, value; /* of the entry that python_next() came to; a set has no values */
	bool failed;         /* the entries broke off before their end */

	uint64_t keys, values; /* where the next entry has them */
	uint64_t key_step, value_step, left;
};

struct python_cursor python_dict(struct python *python, uint64_t dict);
struct python_cursor python_set(struct python *python, uint64_t set);

/* The entries of what would be the object's __dict__. */
struct python_cursor python_attributes(struct python *python, uint64_t object);

/* Moves on to the next entry that is in use, or returns false. */
bool python_next(struct python *python, struct python_cursor *cursor);

/* The value under a short ASCII name, or 0. */
uint64_t python_find(struct python *python, struct python_cursor cursor, const char *name);

static inline uint64_t python_attribute(struct python *python, uint64_t object, const char *name)
{
	return python_find(python, python_attributes(python, object), name);
}
