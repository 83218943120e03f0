/* The DWARF sections of one file. A compressed one is filled in as it is read: from the cache, or by inflating it up to
 * the byte that is asked for. Bytes that were handed out stay valid. */
#pragma once

#include "elf/image.h"
#include "elf/packed.h"
#include "symbolize/cache.h"

enum debug_kind {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_LINE,
	DEBUG_STR,
	DEBUG_LINE_STR,
	DEBUG_RNGLISTS,
	DEBUG_RANGES,
	DEBUG_ARANGES,
	DEBUG_ADDR,
	DEBUG_STR_OFFSETS,
	DEBUG_CU_INDEX,
	DEBUG_LOCLISTS,
	DEBUG_LOC,
	DEBUG_TYPES, /* only libdw reads it */
	DEBUG_KINDS
};

/* All zeros is a section that the file does not have. */
struct debug_section {
	const uint8_t *data;
	size_t size;
	size_t ready;                /* so many bytes from the start are there */
	struct inflation *inflation; /* NULL once no more will be */
};

/* Such as ".debug_info". */
const char *sections_name(enum debug_kind kind);

/* Finds the sections, with or without ".dwo" behind their names. The cache may be NULL. */
void sections_open(const struct image *image, bool split, struct cache *cache,
		   struct debug_section sections[DEBUG_KINDS]);

/* Says that reading is about to reach this offset of .debug_info. If that is far, a second thread begins
 * to inflate the sections, and the result is true. The first read of one of them helps it to finish. */
bool sections_expect(struct debug_section sections[DEBUG_KINDS], uint64_t offset);

/* Has that thread also get to the line table of the unit at this offset. */
void sections_expect_lines(struct debug_section sections[DEBUG_KINDS], uint64_t offset);

/* Whether reading at the offset would inflate much that nothing else is known to need. */
bool section_is_far(struct debug_section *section, uint64_t offset);

/* Tries to make a part available that lies within the section. Call section_part(). */
bool section_fill(struct debug_section *section, size_t offset, size_t size);

/* At most `size` bytes from `offset` on: fewer where the section ends, and none where it is damaged. */
static inline struct bytes section_part(struct debug_section *section, uint64_t offset, uint64_t size)
{
	if (offset >= section->size)
		return (struct bytes){0};
	size_t start = (size_t)offset, length = (size_t)min_u64(size, section->size - start);
	if (start + length > section->ready && !section_fill(section, start, length))
		return (struct bytes){0};
	return (struct bytes){section->data + start, length};
}

static inline struct bytes section_whole(struct debug_section *section)
{
	return section_part(section, 0, UINT64_MAX);
}

/* The cache's entry for something of this size that is made from the section alone. NULL unless the section is cached
 * itself, and has not been inflated to its end. */
struct cache_entry *section_derived_entry(const struct debug_section *section, const char *suffix, size_t size);

/* The string at the offset, or NULL. */
const char *section_string(struct debug_section *section, uint64_t offset);

/* A reader of the whole table at the offset that begins with DWARF's initial length, placed behind that length.
 * Sets `offset_size` to 4 or 8. The reader has failed if the table does not fit into the section. */
struct reader section_table(struct debug_section *section, uint64_t offset, struct encoding encoding,
			    uint8_t *offset_size);
