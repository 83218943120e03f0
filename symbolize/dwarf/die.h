/* The entries (DIEs) of a unit, and their attributes.
 *
 * This reader serves what every report needs: functions, inlined calls and lines. Unlike libdw it inflates only as
 * much of a section as it reads. Whatever is damaged reads as absent. Addresses are without the module's bias. */
#pragma once

#include "symbolize/dwarf/abbreviations.h"
#include "symbolize/dwarf/forms.h"

enum {
	DIE_MAX_DEPTH = 128,
	DIE_LANDMARK_DISTANCE = 1024,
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

/* The offsets of some of the root's children, ascending and at least DIE_LANDMARK_DISTANCE apart. */
struct die_landmarks {
	uint64_t *at;
	size_t count, room;
};

struct die_surveyor {
	void (*function)(struct die_surveyor *surveyor, const struct die *function);
	struct die_landmarks *landmarks;
};

/* One quick pass over a unit, for its functions with code and its landmarks. Unless it is `thorough`, it passes over
 * the children of all but namespaces where it can. */
void die_survey(struct unit *unit, bool thorough, struct die_surveyor *surveyor);

/* Loops over an entry's attributes: for (struct attributes each = attributes_of(die); attributes_next(&each, &one);) */
struct attributes {
	struct unit *unit;
	struct reader layout, values;
};

/* Reads a value of attribute->form, for attribute->unit. The reader fails at a form that is not known. */
void attribute_read(struct reader *reader, struct attribute *attribute);

static inline struct attributes attributes_of(const struct die *die)
{
	struct unit *unit = die->unit;
	struct bytes layout = {die->abbreviation.layout, die->abbreviation.layout_size};

	return (struct attributes){unit, reader_of(layout, unit->encoding),
				   reader_at(unit->bytes, die->values, unit->encoding)};
}

static inline __attribute__((always_inline)) bool attributes_next(struct attributes *each, struct attribute *attribute)
{
	uint32_t name = (uint32_t)reader_uleb(&each->layout), form = (uint32_t)reader_uleb(&each->layout);
	int size = forms_size(each->unit, form);

	*attribute = (struct attribute){.unit = each->unit, .name = name, .form = form};
	if (size > 0 && size <= (int)sizeof attribute->value)
		attribute->value = reader_uint(&each->values, (size_t)size);
	else if (form == DW_FORM_implicit_const)
		attribute->value = (uint64_t)reader_sleb(&each->layout);
	else if (name || form)
		attribute_read(&each->values, attribute);
	return (name || form) && !each->values.failed;
}

/* The entry's own attribute. */
bool die_attribute(const struct die *die, unsigned name, struct attribute *attribute);

/* The entry's own constant or flag, or 0. */
uint64_t die_number(const struct die *die, unsigned name);

/* What a value stands for; NULL or false if it is of another class. */
const char *attribute_string(const struct attribute *attribute);
bool attribute_address(const struct attribute *attribute, uint64_t *address);

/* An entry of the unit's table in .debug_addr. */
bool unit_address(const struct unit *unit, uint64_t index, uint64_t *address);
