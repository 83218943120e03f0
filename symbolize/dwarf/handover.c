#include "symbolize/dwarf/handover.h"

#include "symbolize/dwarf/ranges.h"

#include <libelf.h>

enum {
	NAMES_INDEX = 1,
	FIRST_INDEX,
	SECTION_COUNT = FIRST_INDEX + DEBUG_KINDS,
	MAX_NAME_SIZE = 24,
	SPLIT_ID_SIZE = 8,
	LEB_BITS = 7,
	LEB_MORE = 1 << LEB_BITS,
};

/* libdw would end the process, and gives its handler no argument. This is the arena of the thread's latest handover. */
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

struct buffer {
	uint8_t *data;
	size_t size;
};

static void put_bytes(struct buffer *buffer, const void *data, size_t size)
{
	memcpy(buffer->data + buffer->size, data, size);
	buffer->size += size;
}

static void put_uint(struct buffer *buffer, uint64_t value, size_t size, struct encoding encoding)
{
	for (size_t i = 0; i < size; i++)
		buffer->data[buffer->size++] = (uint8_t)(value >> 8 * (encoding.big_endian ? size - 1 - i : i));
}

/* In exactly `size` bytes, which LEB128 allows. */
static void put_leb(struct buffer *buffer, uint64_t value, size_t size)
{
	for (; size; size--, value >>= LEB_BITS)
		buffer->data[buffer->size++] = (uint8_t)(value % LEB_MORE | (size > 1 ? LEB_MORE : 0));
}

static void put_section_header(struct buffer *shell, struct encoding encoding, uint32_t name, uint32_t type,
			       size_t offset, size_t size)
{
	put_uint(shell, name, sizeof name, encoding);
	put_uint(shell, type, sizeof type, encoding);
	shell->size += 2 * (size_t)encoding.word; /* sh_flags, sh_addr */
	put_uint(shell, offset, encoding.word, encoding);
	put_uint(shell, size, encoding.word, encoding);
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

	put_bytes(&shell, identity, sizeof identity);
	shell.size = wide ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff);
	put_uint(&shell, HEADERS_AT, encoding.word, encoding);
	shell.size = wide ? offsetof(Elf64_Ehdr, e_shentsize) : offsetof(Elf32_Ehdr, e_shentsize);
	put_uint(&shell, wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), sizeof(Elf32_Half), encoding);
	put_uint(&shell, SECTION_COUNT, sizeof(Elf32_Half), encoding);
	put_uint(&shell, NAMES_INDEX, sizeof(Elf32_Half), encoding);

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

/* libdw trusts that a string ends within its section. */
static struct bytes up_to_last_string(struct bytes strings)
{
	while (strings.size && strings.data[strings.size - 1])
		strings.size--;
	return strings;
}

static Dwarf *begin_dwarf(const struct debug_file *file, struct bytes contents[DEBUG_KINDS])
{
	contents[DEBUG_STR] = up_to_last_string(contents[DEBUG_STR]);
	contents[DEBUG_LINE_STR] = up_to_last_string(contents[DEBUG_LINE_STR]);
	contents[DEBUG_CU_INDEX] = (struct bytes){0};
	struct buffer shell = make_shell(file->arena, file->image->header.encoding, contents);

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)shell.data, shell.size);
	if (!elf)
		arena_exhausted(file->arena);
	arena_defer(file->arena, end_elf, elf);
	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++) {
		/* Which of the two libdw asks for depends on its version. */
		Elf_Scn *section = elf_getscn(elf, FIRST_INDEX + kind);
		Elf_Data *raw = elf_rawdata(section, NULL), *cooked = elf_getdata(section, NULL);
		if (!raw || !cooked)
			return NULL;
		raw->d_buf = cooked->d_buf = (void *)contents[kind].data;
		raw->d_size = cooked->d_size = contents[kind].size;
	}
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!dwarf)
		return NULL;
	arena_defer(file->arena, end_dwarf, dwarf);
	dwarf_new_oom_handler(dwarf, libdw_exhausted);
	return dwarf;
}

/* The shell has no .gnu_debugaltlink, so libdw has no name to look for. */
Dwarf *handover_file(struct debug_file *file)
{
	static const uint8_t no_unit[1];
	struct bytes contents[DEBUG_KINDS];

	libdw_arena = file->arena;
	if (file->libdw)
		return file->libdw;
	if (file->sections[DEBUG_INFO].size)
		sections_expect(file->sections, file->sections[DEBUG_INFO].size - 1);
	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++)
		contents[kind] = section_whole(&file->sections[kind]);
	/* libdw refuses a file of strings alone, which dwz can make. */
	if (!contents[DEBUG_INFO].size)
		contents[DEBUG_INFO] = (struct bytes){no_unit, sizeof no_unit};
	struct debug_file *shared = debug_file_shared(file);
	Dwarf *alternate = shared ? handover_file(shared) : NULL;
	file->libdw = begin_dwarf(file, contents);
	if (file->libdw && alternate)
		dwarf_setalt(file->libdw, alternate);
	return file->libdw;
}

static void put_attribute(struct buffer *layout, unsigned name, unsigned form)
{
	put_leb(layout, name, 2);
	put_leb(layout, form, 2);
}

/* The unit's abbreviations, with the attributes that rewrite_unit() gives the first entry. */
static struct bytes rewrite_abbreviations(const struct unit *unit, const struct die *root)
{
	enum {
		ROOM = 64,
		LANGUAGE_SIZE = 3
	};
	struct bytes old = section_part(&unit->file->sections[DEBUG_ABBREV], unit->abbreviations_at,
					unit->parts ? unit->parts[DEBUG_ABBREV].size : UINT64_MAX);
	size_t layout_at = (size_t)(root->abbreviation.layout - old.data);
	size_t rest_at = layout_at + root->abbreviation.layout_size;

	if (!old.data || layout_at > old.size || rest_at > old.size)
		return (struct bytes){0};
	struct buffer table = {arena_array(unit->file->arena, old.size + ROOM, uint8_t), 0};
	put_bytes(&table, old.data, layout_at);
	put_attribute(&table, DW_AT_low_pc, DW_FORM_addr);
	put_attribute(&table, DW_AT_producer, DW_FORM_string);
	put_attribute(&table, DW_AT_language, DW_FORM_implicit_const);
	put_leb(&table, unit->language, LANGUAGE_SIZE);
	/* Before DWARF 5, this attribute tells libdw which kind of location lists the unit has. */
	if (unit->version < 5) {
		put_attribute(&table, DW_AT_GNU_dwo_id, DW_FORM_implicit_const);
		put_leb(&table, 1, 1);
	}
	put_leb(&table, 0, 1);
	put_leb(&table, 0, 1);
	put_bytes(&table, old.data + rest_at, old.size - rest_at);
	return (struct bytes){table.data, table.size};
}

/* The unit as an ordinary one. The ID's bytes make room for the base address, and a string of blanks takes the rest of
 * the first entry, so that no other entry moves. */
static struct bytes rewrite_unit(const struct unit *unit, const struct die *root)
{
	struct attributes each = attributes_of(root);
	struct attribute attribute;
	size_t id_in_header = unit->version >= 5 ? SPLIT_ID_SIZE : 0;

	while (attributes_next(&each, &attribute))
		;
	size_t end = each.values.offset;
	if (each.values.failed || root->values - id_in_header + unit->encoding.word >= end)
		return (struct bytes){0};

	/* The header ends with the abbreviations' offset, or before DWARF 5 with the address size behind that. */
	struct buffer copy = {arena_copy(unit->file->arena, unit->bytes.data, unit->bytes.size),
			      unit->root - id_in_header};
	memset(copy.data + copy.size - unit->offset_size - (id_in_header ? 0 : 1), 0, unit->offset_size);
	if (id_in_header)
		copy.data[copy.size - unit->offset_size - 2] = DW_UT_compile;
	put_bytes(&copy, unit->bytes.data + unit->root, root->values - unit->root);
	put_uint(&copy, unit->base_address, unit->encoding.word, unit->encoding);
	memset(copy.data + copy.size, ' ', end - copy.size);
	copy.data[end - 1] = '\0';
	return (struct bytes){copy.data, unit->bytes.size};
}

/* libdw takes a skeleton's bases only from a file that it has opened itself. So each section that has a base is cut to
 * begin there, and the base address goes into the unit. */
static Dwarf *begin_split(struct unit *unit)
{
	struct bytes contents[DEBUG_KINDS] = {0};
	struct die root;

	if (!die_root(unit, &root))
		return NULL;
	contents[DEBUG_INFO] = rewrite_unit(unit, &root);
	contents[DEBUG_ABBREV] = rewrite_abbreviations(unit, &root);
	contents[DEBUG_STR] = section_whole(&unit->file->sections[DEBUG_STR]);
	contents[DEBUG_ADDR] =
		bytes_slice(unit_section(unit->skeleton, DEBUG_ADDR), unit->skeleton->addr_base, UINT64_MAX);
	contents[DEBUG_RANGES] = ranges_old_section(unit);
	contents[DEBUG_RNGLISTS] = unit_section(unit, DEBUG_RNGLISTS);
	contents[DEBUG_STR_OFFSETS] = unit_section(unit, DEBUG_STR_OFFSETS);
	contents[DEBUG_LOCLISTS] = unit_section(unit, DEBUG_LOCLISTS);
	contents[DEBUG_LOC] = unit_section(unit, DEBUG_LOC);
	return begin_dwarf(unit->file, contents);
}

bool handover_unit(struct unit *unit, Dwarf_Die *root)
{
	if (!unit->skeleton)
		return dwarf_offdie(handover_file(unit->file), unit->offset + unit->root, root);
	libdw_arena = unit->file->arena;
	if (!unit->libdw)
		unit->libdw = begin_split(unit);
	return dwarf_offdie(unit->libdw, unit->root - (unit->version >= 5 ? SPLIT_ID_SIZE : 0), root);
}
