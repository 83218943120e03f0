/* A type of the process. It comes from DWARF, from a runtime's own tables or from a version's list of offsets, and its
 * user sees no difference. */
#pragma once

#include "base/vec.h"

enum type_kind {
	TYPE_OTHER,   /* void, a function, or what is not understood */
	TYPE_INTEGER, /* also a character, a truth value or an enumeration */
	TYPE_REAL,
	TYPE_POINTER, /* also a reference */
	TYPE_ARRAY,
	TYPE_STRUCTURE, /* also a class or a union */
};

struct type_member {
	const char *name; /* NULL for a base class, or a structure without a name, whose members count as the whole's */
	struct type *type;
	uint64_t offset; /* in bits */
	unsigned width;  /* of a bit field, or 0 */
};

struct type {
	enum type_kind kind;
	const char *name; /* or NULL */
	uint64_t size;    /* in bytes; 0 if not known */
	bool is_signed;

	/* Call type_complete() before reading these. */
	struct type *target; /* of a pointer, or an array's element; NULL for void */
	uint64_t count;      /* of an array's elements; 0 if not known */
	VEC(struct type_member) members;

	void (*complete)(struct type *type); /* fills those in, unless it is NULL */
};

/* Returns the type. */
struct type *type_complete(struct type *type);

/* For a layout that DWARF does not give. */
struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed);
struct type *type_pointer(struct arena *arena, uint64_t size, struct type *target);
struct type *type_array(struct arena *arena, struct type *element, uint64_t count);
struct type *type_structure(struct arena *arena, const char *name, uint64_t size);
void type_add_member(struct arena *arena, struct type *structure, const char *name, uint64_t byte_offset,
		     struct type *type);
