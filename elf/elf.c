#include "elf/elf.h"

#include "base/vec.h"

bool elf_has_magic(struct bytes bytes)
{
	return bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0;
}

bool elf_parse_header(struct bytes bytes, struct elf_header *header)
{
	if (!elf_has_magic(bytes) || bytes.size < EI_NIDENT)
		return false;
	uint8_t class = bytes.data[EI_CLASS], order = bytes.data[EI_DATA];
	if ((class != ELFCLASS32 && class != ELFCLASS64) || (order != ELFDATA2LSB && order != ELFDATA2MSB))
		return false;
	header->encoding = (struct encoding){.big_endian = order == ELFDATA2MSB, .word = class == ELFCLASS64 ? 8 : 4};

	struct reader reader = reader_at(bytes, EI_NIDENT, header->encoding);
	header->type = reader_u16(&reader);
	header->machine = reader_u16(&reader);
	reader_u32(&reader); /* e_version */
	header->entry = reader_word(&reader);
	header->segments_at = reader_word(&reader);
	header->sections_at = reader_word(&reader);
	header->flags = reader_u32(&reader);
	reader_u16(&reader); /* e_ehsize */
	header->segment_size = reader_u16(&reader);
	header->segment_count = reader_u16(&reader);
	return !reader.failed;
}

struct segments elf_parse_segments(struct arena *arena, struct bytes table, struct encoding encoding)
{
	struct reader reader = reader_of(table, encoding);
	struct segments segments = {.count = table.size / elf_segment_size(encoding)};

	segments.at = arena_array(arena, segments.count, struct segment);
	vec_each (segment, &segments) {
		segment->type = reader_u32(&reader);
		if (encoding.word == 8)
			segment->flags = reader_u32(&reader);
		segment->offset = reader_word(&reader);
		segment->address = reader_word(&reader);
		reader_word(&reader); /* p_paddr */
		segment->file_size = reader_word(&reader);
		segment->memory_size = reader_word(&reader);
		if (encoding.word == 4)
			segment->flags = reader_u32(&reader);
		segment->alignment = reader_word(&reader);
	}
	return segments;
}

const struct segment *elf_find_segment(struct segments segments, uint32_t type)
{
	vec_each (segment, &segments)
		if (segment->type == type)
			return segment;
	return NULL;
}

bool elf_load_span(struct segments segments, uint64_t *start, uint64_t *end)
{
	*start = UINT64_MAX;
	*end = 0;
	vec_each (segment, &segments) {
		if (segment->type != PT_LOAD)
			continue;
		*start = min_u64(*start, segment->address);
		*end = max_u64(*end, segment->address + segment->memory_size);
	}
	return *start < *end;
}

struct bytes elf_find_note(struct reader notes, uint64_t alignment, const char *owner, uint32_t type)
{
	struct bytes wanted = {(const uint8_t *)owner, strlen(owner) + 1};
	size_t padding = alignment == 8 ? 7 : 3;

	while (reader_left(&notes)) {
		uint32_t name_size = reader_u32(&notes), size = reader_u32(&notes), found = reader_u32(&notes);
		struct bytes name = reader_bytes(&notes, name_size);
		reader_skip(&notes, -notes.offset & padding);
		struct bytes data = reader_bytes(&notes, size);
		if (found == type && bytes_equal(name, wanted))
			return data;
		reader_skip(&notes, -notes.offset & padding);
	}
	return (struct bytes){0};
}

uint64_t elf_dynamic_value(struct reader dynamic, uint64_t tag)
{
	for (;;) {
		uint64_t found = reader_word(&dynamic), value = reader_word(&dynamic);
		if (found == DT_NULL)
			return 0;
		if (found == tag)
			return value;
	}
}

char *elf_build_id_text(struct arena *arena, struct bytes build_id)
{
	char *text = arena_array(arena, 2 * build_id.size + 1, char);

	for (size_t i = 0; i < 2 * build_id.size; i++)
		text[i] = "0123456789abcdef"[build_id.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return text;
}
