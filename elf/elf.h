/* ELF headers and notes from plain bytes, for cores and for images in a process's memory.
 * libelf cannot serve there: it gives up on a header table or a note segment that is cut short. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

#include <elf.h>

enum {
	ELF_HEADER_MAX_SIZE = 64
};

struct elf_header {
	struct encoding encoding;
	uint16_t type, machine;
	uint32_t flags;
	uint64_t entry;
	uint64_t segments_at, sections_at; /* file offsets of the two tables */
	uint16_t segment_size;             /* of one program header */
	uint16_t segment_count;            /* PN_XNUM where the first section header has the number */
};

struct segment {
	uint32_t type, flags;
	uint64_t offset, address, file_size, memory_size, alignment;
};

struct segments {
	struct segment *at;
	size_t count;
};

/* Whether the bytes begin with the magic number. */
bool elf_has_magic(struct bytes bytes);

/* False unless the bytes begin with a whole ELF header of a known class and byte order. */
bool elf_parse_header(struct bytes bytes, struct elf_header *header);

/* The size of a program header of this class. */
static inline size_t elf_segment_size(struct encoding encoding)
{
	return encoding.word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

/* As many program headers as `table` holds whole. */
struct segments elf_parse_segments(struct arena *arena, struct bytes table, struct encoding encoding);

/* The first segment of the type, or NULL. */
const struct segment *elf_find_segment(struct segments segments, uint32_t type);

/* The addresses that the PT_LOADs span, before relocation. False if there is none. */
bool elf_load_span(struct segments segments, uint64_t *start, uint64_t *end);

/* The data of the first note with this owner and type in a note segment or section, or no bytes. */
struct bytes elf_find_note(struct reader notes, uint64_t alignment, const char *owner, uint32_t type);

/* The value of the first entry with the tag in a dynamic section, or 0. */
uint64_t elf_dynamic_value(struct reader dynamic, uint64_t tag);

/* A build ID in lower-case hex. */
char *elf_build_id_text(struct arena *arena, struct bytes build_id);
