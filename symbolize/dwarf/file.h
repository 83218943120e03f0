/* A file of DWARF, and its units. */
#pragma once

#include "base/map.h"
#include "symbolize/dwarf/index.h"
#include "symbolize/dwarf/sections.h"

struct debug_file {
	struct arena *arena;
	const struct image *image;
	struct debug_section sections[DEBUG_KINDS];

	/* Optional: find the file that dwz moved shared entries to, and a skeleton's other half. Each is asked once. */
	struct debug_file *(*find_alternate)(struct debug_file *file);
	struct unit *(*find_split)(struct unit *skeleton);
	void *context;
	struct debug_file *alternate;

	struct map units, abbreviations;     /* by offset */
	struct map offers;                   /* of a second thread, by the unit's offset */
	struct range_index listed;           /* see listed.h */
	struct range_index unlisted;         /* the others */
	struct range_index hinted;           /* see hints.h */
	struct stored_ranges *stored_ranges; /* see listed.c */
	bool has_listed, has_unlisted, has_hinted;
	VEC(uint64_t) listed_starts; /* ascending, as are these: */
	VEC(uint64_t) starts;        /* of all units before `next_start` */
	uint64_t next_start;
	uint64_t expected;         /* the farthest unit that a lookup is known to need */
	uint64_t expected_lines;   /* the farthest whose line table may do */
	struct assembly *assembly; /* see assembly.c */

	struct map fetched_strings; /* see strings.c */
	struct Dwarf *libdw;        /* see libdw.h */
	bool libdw_tried;
	uint64_t budget; /* see debug_file_spend() */
	bool damaged;    /* something that was looked for could not be read */
};

struct unit {
	struct debug_file *file;
	uint64_t offset;    /* in .debug_info */
	struct bytes bytes; /* with the header */
	uint32_t root;      /* the offset of the first entry */
	uint16_t version;
	uint8_t type; /* DW_UT_compile and so on, for older versions too */
	uint8_t offset_size;
	struct encoding encoding;
	uint64_t abbreviations_at;
	struct abbreviations *abbreviations;

	/* From the first entry; for a split unit, partly from its skeleton's. */
	uint64_t base_address, addr_base, str_offsets_base, ranges_base, locations_base;
	uint64_t split_id;
	uint64_t language;

	struct unit *skeleton; /* of a split unit */
	struct unit *split;    /* of a skeleton, see unit_content() */
	bool split_tried;
	const struct package_part *parts; /* of a unit in a package, by enum debug_kind; otherwise NULL */

	struct unit_functions *functions;
	struct line_table *lines;
	struct Dwarf *libdw;
};

/* What a unit has of a section in a package. */
struct package_part {
	uint64_t offset, size;
};

/* `split` is for .dwo and .dwp files. The cache may be NULL. */
struct debug_file *debug_file_open(const struct image *image, bool split, struct cache *cache);

/* The file that dwz moved shared entries and strings to, or NULL. */
struct debug_file *debug_file_shared(struct debug_file *file);

/* Units and entries can share one table of abbreviations or ranges without end. Each item that is read from those
 * spends from a budget that grows with the file and with the lookups, and that real files stay far below. */
static inline bool debug_file_spend(struct debug_file *file)
{
	return file->budget && file->budget--;
}

/* The unit with the entries: a skeleton's split half if that is found, and otherwise the unit itself. */
struct unit *unit_content(struct unit *unit);

/* The unit's part of a section other than .debug_str: in a package its own, and otherwise the whole. */
struct bytes unit_section(const struct unit *unit, enum debug_kind kind);
