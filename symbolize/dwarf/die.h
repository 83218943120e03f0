/* The entries (DIEs) of a unit, and their attributes.
 *
 * This reader serves what every report needs: functions, inlined calls and lines. Unlike libdw it inflates only as
 * much of a section as it reads. Whatever is damaged reads as absent. Addresses are without the module's bias. */
#pragma once

#include "symbolize/dwarf/unit.h"

#include <dwarf.h>

enum {
	DIE_MAX_DEPTH = 128
};

struct die {
	struct unit *unit;
	uint32_t offset; /* from the unit's start */
	uint32_t values; /* where its attributes begin */
	struct abbreviation abbreviation;
};

struct attribute {
	struct unit *unit;
	uint32_t name, form;
	uint64_t value;     /* as stored: a constant, a flag, an offset or an index */
	struct bytes block; /* of a block, an expression or a string that is stored in place */
};

static inline unsigned die_tag(const struct die *die)
{
	return die->abbreviation.tag;
}

/* Each of these returns false if there is no such entry. The result may be the argument. */
bool die_root(struct unit *unit, struct die *root);
bool die_at(struct unit *unit, uint64_t offset, struct die *die);
bool die_child(const struct die *die, struct die *child);
bool die_sibling(const struct die *die, struct die *sibling);

/* Moves to the next entry in the unit's order: into the children if `enter` is set, and otherwise past them.
 * `depth` counts the levels below the entry that the walk began with; false once it would leave that entry. */
bool die_walk(struct die *die, bool enter, unsigned *depth);

/* Loops over an entry's attributes: for (struct attributes each = attributes_of(die); attributes_next(&each, &one);) */
struct attributes {
	struct unit *unit;
	struct reader layout, values;
};
struct attributes attributes_of(const struct die *die);
bool attributes_next(struct attributes *attributes, struct attribute *attribute);

/* Reads a value of attribute->form, for attribute->unit. The reader fails at a form that is not known. */
void attribute_read(struct reader *reader, struct attribute *attribute);

/* The entry's own attribute. */
bool die_attribute(const struct die *die, unsigned name, struct attribute *attribute);

/* The same, or else that of the entries that it completes. */
bool die_inherited(const struct die *die, unsigned name, struct attribute *attribute);

/* The entry that this one completes: its abstract origin or its specification. */
bool die_origin(const struct die *die, struct die *origin);

/* The entry's own constant or flag, or 0. */
uint64_t die_number(const struct die *die, unsigned name);

/* The entry's own or inherited string, or NULL. */
const char *die_string(const struct die *die, unsigned name);

/* What a value stands for; NULL or false if it is of another class. A reference may lead into another unit or file. */
const char *attribute_string(const struct attribute *attribute);
bool attribute_address(const struct attribute *attribute, uint64_t *address);
bool attribute_reference(const struct attribute *attribute, struct die *die);

/* An entry of the unit's table in .debug_addr. */
bool unit_address(const struct unit *unit, uint64_t index, uint64_t *address);
