#include "core/image.h"

#include "base/limits.h"

#include <gelf.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* No deflate stream grows by more than this, and no real zstd section does. */
enum {
	MAX_COMPRESSION_RATIO = 1032
};

static void end_elf(void *elf)
{
	elf_end(elf);
}

static struct bytes whole_slice(struct bytes file, uint64_t offset, uint64_t size)
{
	struct bytes part = bytes_slice(file, offset, size);

	return part.size == size ? part : (struct bytes){0};
}

static void read_sections(struct image *image)
{
	size_t count, names_index;
	GElf_Shdr header;

	if (elf_getshdrnum(image->elf, &count) != 0 || elf_getshdrstrndx(image->elf, &names_index) != 0 ||
	    !gelf_getshdr(elf_getscn(image->elf, names_index), &header))
		return;
	struct bytes names = bytes_slice(image->file, header.sh_offset, header.sh_size);
	image->sections.at = arena_array(image->arena, count, struct section);
	image->sections.count = count;
	for (size_t i = 0; i < count; i++) {
		if (!gelf_getshdr(elf_getscn(image->elf, i), &header))
			header = (GElf_Shdr){0};
		const char *name = bytes_string(names, header.sh_name);
		image->sections.at[i] = (struct section){
			.name = name ? name : "",
			.type = header.sh_type,
			.link = header.sh_link,
			.info = header.sh_info,
			.flags = header.sh_flags,
			.address = header.sh_addr,
			.size = header.sh_size,
			.entry_size = header.sh_entsize,
			.stored = whole_slice(image->file, header.sh_offset,
					      header.sh_type == SHT_NOBITS ? 0 : header.sh_size),
		};
	}
}

static struct image *image_from_elf(struct arena *arena, Elf *elf, const char *path)
{
	if (!elf)
		return NULL;
	arena_defer(arena, end_elf, elf);

	struct image *image = arena_new(arena, struct image);
	*image = (struct image){.arena = arena, .path = path, .elf = elf};
	image->file.data = (const uint8_t *)elf_rawfile(elf, &image->file.size);
	if (!image->file.data || elf_kind(elf) != ELF_K_ELF || !elf_parse_header(image->file, &image->header))
		return NULL;
	const struct elf_header *header = &image->header;
	uint64_t table_size = header->segment_count * elf_segment_size(header->encoding);
	image->segments =
		elf_parse_segments(arena, bytes_slice(image->file, header->segments_at, table_size), header->encoding);
	read_sections(image);
	image->build_id = image_note(image, "GNU", NT_GNU_BUILD_ID);
	return image;
}

struct image *image_from_file(struct arena *arena, int fd, const char *path)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	/* A process can have more libraries than we may have descriptors. */
	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return image_from_elf(arena, elf, path);
}

struct image *image_from_bytes(struct arena *arena, struct bytes bytes, const char *path)
{
	elf_version(EV_CURRENT);
	return image_from_elf(arena, bytes.size ? elf_memory((char *)bytes.data, bytes.size) : NULL, path);
}

struct section *image_section(const struct image *image, const char *name)
{
	vec_each (section, &image->sections)
		if (section->stored.size && strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

static bool inflate_zlib(struct arena *arena, struct bytes packed, uint8_t *out, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();

	if (!decompressor)
		arena_exhausted(arena);
	enum libdeflate_result result =
		libdeflate_zlib_decompress(decompressor, packed.data, packed.size, out, size, NULL);
	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

struct bytes image_contents(const struct image *image, struct section *section)
{
	if (!section)
		return (struct bytes){0};
	if (!(section->flags & SHF_COMPRESSED))
		return section->stored;
	if (section->inflated.data)
		return section->inflated;

	struct reader reader = reader_of(section->stored, image->header.encoding);
	uint32_t format = reader_u32(&reader);
	reader_seek(&reader, reader.encoding.word);
	uint64_t size = reader_word(&reader);
	reader_word(&reader); /* ch_addralign */
	struct bytes packed = reader_bytes(&reader, reader_left(&reader));
	if (reader.failed || size > LIMIT_SECTION_SIZE || size / MAX_COMPRESSION_RATIO > packed.size)
		return (struct bytes){0};

	uint8_t *out = arena_resize(image->arena, NULL, 1, (size_t)size);
	bool whole = format == ELFCOMPRESS_ZSTD
			     ? ZSTD_decompress(out, (size_t)size, packed.data, packed.size) == size
			     : format == ELFCOMPRESS_ZLIB && inflate_zlib(image->arena, packed, out, (size_t)size);
	section->inflated = (struct bytes){out, whole ? (size_t)size : 0};
	return section->inflated;
}

const struct segment *image_segment_at(const struct image *image, uint64_t address)
{
	vec_each (segment, &image->segments)
		if (segment->type == PT_LOAD && address - segment->address < segment->memory_size)
			return segment;
	return NULL;
}

struct bytes image_segment_bytes(const struct image *image, const struct segment *segment)
{
	return segment ? bytes_slice(image->file, segment->offset, segment->file_size) : (struct bytes){0};
}

struct bytes image_at(const struct image *image, uint64_t address)
{
	const struct segment *segment = image_segment_at(image, address);

	return segment ? bytes_slice(image_segment_bytes(image, segment), address - segment->address, UINT64_MAX)
		       : (struct bytes){0};
}

uint64_t image_dynamic(const struct image *image, uint64_t tag)
{
	struct bytes dynamic = image_segment_bytes(image, elf_find_segment(image->segments, PT_DYNAMIC));

	return elf_dynamic_value(reader_of(dynamic, image->header.encoding), tag);
}

struct bytes image_dynamic_table(const struct image *image, uint64_t tag)
{
	uint64_t address = image_dynamic(image, tag);

	if (!address)
		return (struct bytes){0};
	/* Not every dynamic linker relocates the section, and none does so for every tag. */
	struct bytes relocated = image_at(image, address - image->dynamic_bias);
	return relocated.size ? relocated : image_at(image, address);
}

struct bytes image_note(const struct image *image, const char *owner, uint32_t type)
{
	struct bytes found = {0};

	/* A debug file's program headers are copied from the program, and need not fit its own layout. */
	vec_each (section, &image->sections)
		if (!found.size && section->type == SHT_NOTE)
			found = elf_find_note(reader_of(section->stored, image->header.encoding), 4, owner, type);
	vec_each (segment, &image->segments)
		if (!found.size && segment->type == PT_NOTE)
			found = elf_find_note(reader_of(image_segment_bytes(image, segment), image->header.encoding),
					      segment->alignment, owner, type);
	return found;
}
