/* A typed object in the process. Nothing is read until a number is asked for. A failure sticks, as in the reader, so a
 * chain of these calls needs one check at its end. */
#pragma once

#include "value/storage.h"
#include "value/type.h"

struct value {
	struct process *process;
	struct type *type;
	const struct storage *storage; /* of the variable that it is part of; NULL if it lies in memory */
	uint64_t address;              /* in memory, or else how many bytes into the storage it begins */
	uint8_t shift;                 /* of a bit field: the bits before it in its first byte, */
	unsigned width;                /* and its own; otherwise 0 */
	const char *failure;           /* why there is no such object, or NULL */
};

/* The type may be NULL, which is a failure. */
struct value value_at(struct process *process, struct type *type, uint64_t address);

struct value value_member(struct value whole, const char *name);

/* A member of a member, as in "interpreters.head". Pointers on the way are followed. */
struct value value_path(struct value whole, const char *path);

/* Of an array, or of what a pointer points into. */
struct value value_element(struct value array, uint64_t index);

/* A null pointer has none. */
struct value value_target(struct value pointer);

/* Reads an integer, which is extended by its sign, or a pointer. Gives 0 after a failure, which it sets. */
uint64_t value_number(struct value *value);
