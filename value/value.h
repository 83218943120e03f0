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
	bool is_computed;              /* it lies nowhere, and `address` holds its bits */
	void *entry;                   /* the entry in DWARF that declares it, and so has its type's name; or NULL */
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

/* ---- For printers and expressions. */

#define VALUE_OPTIMIZED_OUT "it is optimized out"

struct value value_failed(struct value value, const char *reason);

struct value value_computed(struct process *process, struct type *type, uint64_t bits);

static inline bool value_is_in_memory(const struct value *value)
{
	return !value->failure && !value->storage && !value->is_computed;
}

/* One of the members that its type lists. */
struct value value_part(struct value whole, const struct type_member *member);

/* What lies so many bytes into it, as another type. */
struct value value_inside(struct value whole, uint64_t offset, struct type *type);

/* As value_member(), for a member that may well be missing: the failure does not name it, and costs no memory. */
struct value value_find(struct value whole, const char *name);

/* The form that a tagged union has now, whose name is left in `name`. */
struct value value_variant(struct value whole, const char **name);

/* Reads 1 to 64 bits, which begin `offset` bits into it. */
enum storage_state value_bits(const struct value *value, uint64_t offset, unsigned size, uint64_t *bits);
