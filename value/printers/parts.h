/* What printers share: finding a part however a library's version wraps it. */
#pragma once

#include "value/dwarf/types.h"
#include "value/view.h"

/* A printer is tried for the structures whose name begins so, and gives no view if their members are not its. */
struct printer_entry {
	const char *prefix; /* NULL ends a list */
	struct view (*view)(struct value value);
};

/* A member at any depth within the value, the shallower first. No pointer is followed. */
struct value parts_dig(struct value whole, const char *name);

/* The first of two names that parts_dig() finds. */
struct value parts_dig_either(struct value whole, const char *name, const char *other);

/* The first number or pointer within it. */
struct value parts_scalar(struct value whole);

/* That of parts_dig(), read. It sets `*failed` if it cannot. */
uint64_t parts_number(struct value whole, const char *name, bool *failed);

/* Whether the type has a size that can be relied on. */
static inline bool parts_is_sized(const struct type *type)
{
	return type && type->flavor != FLAVOR_DECLARED && (type->size || type->kind != TYPE_OTHER);
}

uint64_t parts_alignment(const struct process *process, struct type *type);

static inline uint64_t parts_align(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) / alignment * alignment;
}
