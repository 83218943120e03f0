/* A table of abbreviations, which is read as far as the codes that are asked for. */
#pragma once

#include "base/map.h"
#include "base/reader.h"
#include "base/vec.h"

struct unit;

struct abbreviation {
	const uint8_t *layout; /* the names and forms of its attributes, as in the table */
	uint16_t layout_size;
	uint16_t tag;
	uint16_t size; /* of the values together, or ABBREVIATION_VARIES */
	bool has_children : 1, has_sibling : 1, has_code : 1;
};

enum {
	ABBREVIATION_VARIES = UINT16_MAX
};

struct abbreviations {
	VEC(struct abbreviation) in_order; /* as long as the codes count up from 1 */
	struct map others;
	uint64_t next; /* where reading goes on in .debug_abbrev */
	bool ended;
};

/* The table at the offset in .debug_abbrev, which units of one kind share. */
struct abbreviations *abbreviations_for(const struct unit *unit, uint64_t offset);

/* The unit's abbreviation with the code, or NULL. It is valid until the next call. */
const struct abbreviation *abbreviations_find(const struct unit *unit, uint64_t code);
