/* A table of abbreviations, which is read as far as the codes that are asked for. */
#pragma once

#include "base/map.h"
#include "base/reader.h"
#include "base/vec.h"

struct unit;

enum {
	ABBREVIATION_MAX_STRIDES = 4
};

/* Values of fixed sizes, and then one whose size is in the entry. */
struct stride {
	uint8_t fixed_size, form;
};

struct abbreviation {
	const uint8_t *layout; /* the names and forms of its attributes, as in the table */
	uint16_t layout_size;
	uint16_t tag;
	bool has_children : 1, is_measured : 1; /* the rest is worked out at its first use */
	bool has_sibling : 1, has_code : 1;

	/* Most entries are only skipped. Unless they are irregular, their values are the strides and then the rest,
	 * whose last four bytes are DW_AT_sibling if there is one. */
	bool irregular : 1;
	uint8_t stride_count;
	uint16_t rest_size;
	struct stride strides[ABBREVIATION_MAX_STRIDES];

	/* So many bytes of the layout and of the values are sure to say nothing about its code. */
	uint16_t layout_before_code, values_before_code;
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
