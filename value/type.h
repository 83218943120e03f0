/* A type of the process. It comes from DWARF, from a runtime's own tables or from a version's list of offsets, and its
 * user sees no difference. */
#pragma once

#include "base/reader.h"
#include "base/vec.h"

enum type_kind {
	TYPE_OTHER,   /* void, a function, or what is not understood */
	TYPE_INTEGER, /* also a character, a truth value or an enumeration */
	TYPE_REAL,
	TYPE_POINTER, /* also a reference */
	TYPE_ARRAY,
	TYPE_STRUCTURE, /* also a class or a union */
};

/* What a type is within its kind. */
enum type_flavor {
	FLAVOR_PLAIN,
	FLAVOR_BOOLEAN,
	FLAVOR_CHARACTER,
	FLAVOR_BYTE, /* a signed or unsigned char, which may be text or a number */
	FLAVOR_ENUMERATION,
	FLAVOR_COMPLEX,
	FLAVOR_REFERENCE,
	FLAVOR_UNION,
	FLAVOR_DECLARED, /* a structure whose definition was not found */
	FLAVOR_FUNCTION,
};

struct type_member {
	const char *name; /* NULL for a base class, or a structure without a name, whose members count as the whole's */
	struct type *type;
	uint64_t offset; /* in bits */
	unsigned width;  /* of a bit field, or 0 */
	bool is_base;
	struct bytes place; /* of a virtual base: the DWARF expression that leads to it from the whole's address */
	void *entry;        /* the member in DWARF, or NULL */
};

struct type_enumerator {
	const char *name;
	uint64_t number;
};

/* One of the forms that a tagged union takes. */
struct type_variant {
	bool is_default;
	uint64_t tag;
	struct type_member member;
};

struct type {
	enum type_kind kind;
	const char *name; /* or NULL */
	uint64_t size;    /* in bytes; 0 if not known */
	bool is_signed;
	uint8_t flavor;       /* an enum type_flavor */
	uint32_t alignment;   /* where the source asks for one, or 0 */
	const char *language; /* or NULL */
	struct scope *scope;  /* NULL unless it comes from DWARF, */
	void *entry;          /* and the same for its entry there */

	/* Call type_complete() before reading these. */
	struct type *target; /* of a pointer, or an array's element; NULL for void */
	uint64_t count;      /* of an array's elements; 0 if not known */
	VEC(struct type_member) members;
	VEC(struct type_enumerator) enumerators;
	VEC(struct type_variant) variants;
	struct type_member tag; /* that selects the variant; without a type if there is only one */

	void (*complete)(struct type *type); /* fills those in, unless it is NULL */
};

/* Returns the type. */
struct type *type_complete(struct type *type);

/* Whether the name begins so. */
bool type_is_named(const struct type *type, const char *prefix);

/* For a layout that DWARF does not give. */
struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed);
struct type *type_pointer(struct arena *arena, uint64_t size, struct type *target);
struct type *type_array(struct arena *arena, struct type *element, uint64_t count);
struct type *type_structure(struct arena *arena, const char *name, uint64_t size);
void type_add_member(struct arena *arena, struct type *structure, const char *name, uint64_t byte_offset,
		     struct type *type);
