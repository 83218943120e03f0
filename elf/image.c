#include "elf/image.h"

#include "elf/packed.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_SEGMENTS = 256,         /* each read of an address looks through them */
	MAX_COPIED_SIZE = 64 << 10, /* reading so much costs less than mapping it */
	COPYING_BUDGET = 16 << 20,  /* until an arena has so much, and fresh pages become the larger cost */
};

static struct bytes whole_slice(struct bytes file, uint64_t offset, uint64_t size)
{
	struct bytes part = bytes_slice(file, offset, size);

	return part.size == size ? part : (struct bytes){0};
}

/* Reads one section header, and returns where its name is. */
static uint32_t read_section(const struct image *image, const uint8_t *header, struct section *section)
{
	struct encoding encoding = image->header.encoding;
#define FIELD(member)                                                                        \
	(encoding.word == 8 ? DECODE_MEMBER(header, Elf64_Shdr, member, encoding.big_endian) \
			    : DECODE_MEMBER(header, Elf32_Shdr, member, encoding.big_endian))

	*section = (struct section){
		.type = (uint32_t)FIELD(sh_type),
		.link = (uint32_t)FIELD(sh_link),
		.info = (uint32_t)FIELD(sh_info),
		.flags = FIELD(sh_flags),
		.address = FIELD(sh_addr),
		.size = FIELD(sh_size),
		.entry_size = FIELD(sh_entsize),
	};
	if (section->type != SHT_NOBITS && section->type != SHT_NULL)
		section->stored = whole_slice(image->file, FIELD(sh_offset), section->size);
	return (uint32_t)FIELD(sh_name);
#undef FIELD
}

static void name_section(struct arena *arena, struct section *section, const char *name)
{
	enum {
		MAX_DEBUG_NAME = 32
	};

	section->name = name ? name : "";
	if (*section->name && section->name[1] == 'z' && strncmp(section->name, ".zdebug_", strlen(".zdebug_")) == 0) {
		section->name = arena_printf(arena, ".%.*s", MAX_DEBUG_NAME, section->name + strlen(".z"));
		section->flags |= SHF_COMPRESSED;
	}
}

static void read_sections(struct image *image)
{
	struct encoding encoding = image->header.encoding;
	bool wide = encoding.word == 8;
	size_t entry_size = wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
	struct reader header =
		reader_at(image->file, wide ? offsetof(Elf64_Ehdr, e_shnum) : offsetof(Elf32_Ehdr, e_shnum), encoding);
	uint64_t count = reader_u16(&header), names_index = reader_u16(&header);
	struct bytes table = bytes_slice(image->file, image->header.sections_at, UINT64_MAX);
	struct section first, names;

	if (!image->header.sections_at || table.size < entry_size)
		return;
	/* Numbers that are too large for the ELF header are in the first section's. */
	read_section(image, table.data, &first);
	count = count ? count : first.size;
	names_index = names_index == SHN_XINDEX ? first.link : names_index;
	if (count > table.size / entry_size || names_index >= count)
		return;
	read_section(image, table.data + names_index * entry_size, &names);

	image->sections.count = (size_t)count;
	image->sections.at = arena_array(image->arena, image->sections.count, struct section);
	for (size_t i = 0; i < image->sections.count; i++) {
		uint32_t name = read_section(image, table.data + i * entry_size, &image->sections.at[i]);
		name_section(image->arena, &image->sections.at[i], bytes_string(names.stored, name));
	}
}

static struct section *symbol_section(const struct image *image, uint32_t type)
{
	vec_each (section, &image->sections)
		if (section->type == type && section->link < image->sections.count)
			return section;
	return NULL;
}

struct image *image_from_bytes(struct arena *arena, struct bytes bytes, const char *path)
{
	struct elf_header header;

	if (!elf_parse_header(bytes, &header))
		return NULL;
	struct image *image = arena_new(arena, struct image);
	uint64_t table_size = min_u64(header.segment_count, MAX_SEGMENTS) * elf_segment_size(header.encoding);

	*image = (struct image){.arena = arena, .path = path, .file = bytes, .header = header};
	image->segments =
		elf_parse_segments(arena, bytes_slice(bytes, header.segments_at, table_size), header.encoding);
	read_sections(image);
	image->symtab = symbol_section(image, SHT_SYMTAB);
	image->dynsym = symbol_section(image, SHT_DYNSYM);
	image->descriptors = image_section(image, ".opd");
	image->build_id = image_note(image, "GNU", NT_GNU_BUILD_ID);
	image->package_note = image_note(image, ELF_NOTE_FDO, NT_FDO_PACKAGING_METADATA);
	return image;
}

/* Each of these two closes the descriptor before anything can leave for arena_run(). A process can have more libraries
 * than we may have descriptors. */
static struct bytes copy_file(struct arena *arena, int fd, size_t size)
{
	void *data = arena_try(arena, size);
	ssize_t got = data ? pread(fd, data, size, 0) : 0;

	close(fd);
	if (!data)
		arena_exhausted(arena);
	return (struct bytes){data, got > 0 ? (size_t)got : 0};
}

static struct bytes map_file(struct arena *arena, int fd, size_t size)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	bool no_memory = data == MAP_FAILED && errno == ENOMEM;

	close(fd);
	if (no_memory)
		arena_exhausted(arena);
	if (data == MAP_FAILED)
		return (struct bytes){0};
	arena_defer_unmap(arena, data, size);
	return (struct bytes){data, size};
}

static struct image_stamp stamp_of(const struct stat *status)
{
	return (struct image_stamp){status->st_ino, (uint64_t)status->st_size, (uint64_t)status->st_ctim.tv_sec,
				    (uint64_t)status->st_ctim.tv_nsec};
}

struct image *image_from_part(struct arena *arena, int fd, uint64_t offset, const char *path)
{
	struct stat status;

	if (fstat(fd, &status) != 0 || status.st_size <= 0 || (uint64_t)status.st_size > PTRDIFF_MAX) {
		close(fd);
		return NULL;
	}
	bool copied = status.st_size <= MAX_COPIED_SIZE && arena->shared_size - arena->left < COPYING_BUDGET;
	struct bytes file = (copied ? copy_file : map_file)(arena, fd, (size_t)status.st_size);
	struct image *image = image_from_bytes(arena, bytes_slice(file, offset, UINT64_MAX), path);
	if (image)
		image->is_mapped = !copied;
	if (image && !offset)
		image->stamp = stamp_of(&status);
	return image;
}

struct image *image_from_file(struct arena *arena, int fd, const char *path)
{
	return image_from_part(arena, fd, 0, path);
}

int image_reopen(const struct image *image)
{
	int fd = image->reopen ? image->reopen(image, image->reopen_context) : -1;
	struct image_stamp now = {0};
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0)
		now = stamp_of(&status);
	if (fd < 0 || memcmp(&now, &image->stamp, sizeof now) == 0)
		return fd;
	close(fd);
	return -1;
}

struct section *image_section(const struct image *image, const char *name)
{
	/* All names begin with a dot, and the next letter rules most out without a call. */
	vec_each (section, &image->sections)
		if (section->stored.size && *section->name && section->name[1] == name[1] &&
		    strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

struct bytes image_contents(const struct image *image, struct section *section)
{
	if (!section)
		return (struct bytes){0};
	if (!(section->flags & SHF_COMPRESSED))
		return section->stored;
	if (!section->inflated.data) {
		struct packed packed = packed_of(section->stored, image->header.encoding);
		uint8_t *out = arena_resize(image->arena, NULL, 1, packed.size);
		packed_start(image->arena, &packed, packed.size);
		if (!packed_inflate(&packed, out, packed.size))
			arena_exhausted(image->arena);
		section->inflated = (struct bytes){out, packed.damaged ? 0 : packed.ready};
	}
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

bool image_short_id(const struct image *image, uint8_t id[ELF_SHORT_ID_SIZE])
{
	enum {
		HASHED_SIZE = 4096
	};
	const struct section *text = image_section(image, ".text");
	struct bytes source = image->build_id.size || !text ? bytes_slice(image->build_id, 0, ELF_SHORT_ID_SIZE)
							    : bytes_slice(text->stored, 0, HASHED_SIZE);

	memset(id, 0, ELF_SHORT_ID_SIZE);
	for (size_t i = 0; i < source.size; i++)
		id[i % ELF_SHORT_ID_SIZE] ^= source.data[i];
	return source.size;
}

void image_forget(const struct image *image, struct bytes part)
{
	size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)part.data % page;

	if (image->is_mapped && part.size >= skipped + page)
		madvise((void *)(part.data + skipped), (part.size - skipped) / page * page, MADV_DONTNEED);
}
