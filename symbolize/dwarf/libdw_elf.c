#include "symbolize/dwarf/libdw_elf.h"

#include "base/buffer.h"

#include <unistd.h>

enum {
	NAMES_INDEX = 1,
	FIRST_INDEX,
	SECTION_COUNT = FIRST_INDEX + DEBUG_KINDS,
	MAX_NAME_SIZE = 24,
};

/* libdw would end the process, and gives its handler no argument. This is the arena of the thread's latest file. */
static _Thread_local struct arena *libdw_arena;

static __attribute__((noreturn)) void libdw_exhausted(void)
{
	arena_exhausted(libdw_arena);
}

static void end_elf(void *elf)
{
	elf_end(elf);
}

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static Elf *open_in_memory(struct arena *arena, uint8_t *image, size_t size)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)image, size);
	arena_defer(arena, end_elf, elf);
	return elf;
}

/* An image that is no file, or whose file has been replaced since it was checked, is read from a copy, since libelf
 * may write to it. */
Elf *libdw_open_elf(const struct image *image)
{
	int fd = image_reopen(image);

	if (fd < 0)
		return open_in_memory(image->arena, arena_copy(image->arena, image->file.data, image->file.size),
				      image->file.size);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	/* A process can have more libraries than we may have descriptors. */
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	arena_defer(image->arena, end_elf, elf);
	return elf;
}

bool libdw_set_section(Elf_Scn *section, enum debug_kind kind, struct bytes contents)
{
	/* Which of the two libdw asks for depends on its version. */
	Elf_Data *raw = elf_rawdata(section, NULL), *cooked = elf_getdata(section, NULL);

	/* libdw trusts that a string ends within its section. */
	while ((kind == DEBUG_STR || kind == DEBUG_LINE_STR) && contents.size && contents.data[contents.size - 1])
		contents.size--;
	if (!raw || !cooked)
		return false;
	raw->d_buf = cooked->d_buf = (void *)contents.data;
	raw->d_size = cooked->d_size = contents.size;
	raw->d_type = cooked->d_type = ELF_T_BYTE;
	return true;
}

Dwarf *libdw_begin(struct arena *arena, Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	libdw_arena = arena;
	if (!dwarf)
		return NULL;
	arena_defer(arena, end_dwarf, dwarf);
	dwarf_new_oom_handler(dwarf, libdw_exhausted);
	return dwarf;
}

static void put_section_header(struct buffer *shell, struct encoding encoding, uint32_t name, uint32_t type,
			       size_t offset, size_t size)
{
	buffer_put_uint(shell, name, sizeof name, encoding);
	buffer_put_uint(shell, type, sizeof type, encoding);
	shell->size += 2 * (size_t)encoding.word; /* sh_flags, sh_addr */
	buffer_put_uint(shell, offset, encoding.word, encoding);
	buffer_put_uint(shell, size, encoding.word, encoding);
	shell->size += 2 * (sizeof(Elf32_Word) + encoding.word); /* sh_link, sh_info, sh_addralign, sh_entsize */
}

/* An ELF file with an empty section for each kind, which has its name if there are contents for it. */
static struct buffer make_shell(struct arena *arena, struct encoding encoding, const struct bytes contents[DEBUG_KINDS])
{
	enum {
		NAMES_AT = sizeof(Elf64_Ehdr),
		NAMES_SIZE = SECTION_COUNT * MAX_NAME_SIZE,
		HEADERS_AT = NAMES_AT + NAMES_SIZE
	};
	bool wide = encoding.word == 8;
	const uint8_t identity[EI_NIDENT] = {ELFMAG0,
					     ELFMAG1,
					     ELFMAG2,
					     ELFMAG3,
					     wide ? ELFCLASS64 : ELFCLASS32,
					     encoding.big_endian ? ELFDATA2MSB : ELFDATA2LSB,
					     EV_CURRENT};
	struct buffer shell = {arena_array(arena, HEADERS_AT + SECTION_COUNT * sizeof(Elf64_Shdr), uint8_t), 0};

	buffer_put_bytes(&shell, identity, sizeof identity);
	shell.size = wide ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff);
	buffer_put_uint(&shell, HEADERS_AT, encoding.word, encoding);
	shell.size = wide ? offsetof(Elf64_Ehdr, e_shentsize) : offsetof(Elf32_Ehdr, e_shentsize);
	buffer_put_uint(&shell, wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), sizeof(Elf32_Half), encoding);
	buffer_put_uint(&shell, SECTION_COUNT, sizeof(Elf32_Half), encoding);
	buffer_put_uint(&shell, NAMES_INDEX, sizeof(Elf32_Half), encoding);

	shell.size = HEADERS_AT;
	put_section_header(&shell, encoding, 0, SHT_NULL, 0, 0);
	put_section_header(&shell, encoding, 0, SHT_STRTAB, NAMES_AT, NAMES_SIZE);
	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++) {
		uint32_t name = (FIRST_INDEX + kind) * MAX_NAME_SIZE;
		if (contents[kind].size)
			memcpy(shell.data + NAMES_AT + name, sections_name(kind), strlen(sections_name(kind)));
		put_section_header(&shell, encoding, name, SHT_PROGBITS, 0, 0);
	}
	return shell;
}

Dwarf *libdw_of_sections(const struct debug_file *file, const struct bytes contents[DEBUG_KINDS])
{
	struct buffer shell = make_shell(file->arena, file->image->header.encoding, contents);
	Elf *elf = open_in_memory(file->arena, shell.data, shell.size);

	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++)
		if (!libdw_set_section(elf_getscn(elf, FIRST_INDEX + kind), kind, contents[kind]))
			return NULL;
	return libdw_begin(file->arena, elf);
}
