/* Modules from NT_FILE alone, as in a core that is truncated or has no ELF headers. */
#include "test/support/check.h"
#include "test/support/fake_core.h"

struct line {
	uint64_t start, end, offset;
	uint32_t flags;
	const char *path;
};

static struct process *core_of(struct arena *arena, const struct line *lines, size_t count)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	for (const struct line *line = lines; line < lines + count; line++) {
		fake_core_map(fake, line->start, line->end - line->start, line->flags);
		fake_core_file(fake, line->start, line->end, line->offset, line->path);
	}
	return fake_core_open(fake);
}

TEST(segments_that_share_the_first_page_are_one_module_across_gaps)
{
	static const struct line lines[] = {
		{0x100000, 0x101000, 0, PF_R, "/a.so"},        {0x101000, 0x110000, 0x1000, 0, "/a.so"},
		{0x110000, 0x111000, 0, PF_R | PF_X, "/a.so"}, {0x111000, 0x120000, 0x11000, 0, "/a.so"},
		{0x120000, 0x121000, 0, PF_R | PF_W, "/a.so"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 1);
	CHECK_EQUAL(process->modules.at[0]->start, 0x100000);
	CHECK_EQUAL(process->modules.at[0]->end, 0x121000);
}

TEST(a_library_may_lie_in_the_gap_of_another)
{
	static const struct line lines[] = {
		{0x100000, 0x102000, 0, PF_R | PF_X, "/outer"},
		{0x180000, 0x181000, 0, PF_R | PF_X, "/inner.so"},
		{0x181000, 0x182000, 0x1000, PF_R | PF_W, "/inner.so"},
		{0x302000, 0x303000, 0x2000, PF_R | PF_W, "/outer"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 2);
	CHECK_TEXT(module_at(process, 0x180800)->name, "inner.so");
	CHECK_TEXT(module_at(process, 0x302800)->name, "outer");
	CHECK(!module_at(process, 0x200000));
}

TEST(a_file_that_is_read_and_also_loaded_twice_is_two_modules)
{
	static const struct line lines[] = {
		{0x0e0000, 0x0f0000, 0, PF_R, "/a.so"},        {0x0f0000, 0x100000, 0, PF_R, "/locale"},
		{0x100000, 0x101000, 0, PF_R | PF_X, "/a.so"}, {0x101000, 0x102000, 0, PF_R | PF_W, "/a.so"},
		{0x102000, 0x103000, 0, PF_R | PF_X, "/a.so"}, {0x103000, 0x104000, 0, PF_R | PF_W, "/a.so"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 2);
	CHECK_EQUAL(process->modules.at[0]->start, 0x100000);
	CHECK_EQUAL(process->modules.at[1]->start, 0x102000);
}

enum {
	PROGRAM = 0x400000,
	LIBRARY = 0x7000000,
	PAGE = 0x1000,
	DATA_AT = 0x10000, /* in the library. Its segment there maps the file's first page again */
	DYNAMIC_AT = 0x800,
};

static void add_image(struct blob *page, uint16_t type, const Elf64_Phdr *segments, uint16_t count)
{
	blob_add(page, ELFMAG "\2\1\1", SELFMAG + 3);
	blob_set(page, offsetof(Elf64_Ehdr, e_type), type, 2);
	blob_uint(page, EM_X86_64, 2);
	blob_set(page, offsetof(Elf64_Ehdr, e_phoff), sizeof(Elf64_Ehdr), 8);
	blob_set(page, offsetof(Elf64_Ehdr, e_phentsize), sizeof(Elf64_Phdr), 2);
	blob_uint(page, count, 2);
	blob_pad(page, sizeof(Elf64_Ehdr));
	for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
		const uint64_t words[] = {segment->p_offset, segment->p_vaddr,  0,
					  segment->p_filesz, segment->p_filesz, 0};
		blob_uint(page, segment->p_type, 4);
		blob_uint(page, segment->p_flags, 4);
		for (size_t i = 0; i < COUNT_OF(words); i++)
			blob_word(page, words[i]);
	}
	blob_pad(page, PAGE);
}

/* As on PowerPC, where segments lie 64 KiB apart. qemu-user leaves out code that begins with an ELF header. */
TEST(without_nt_file_a_library_starts_at_its_code_though_a_later_segment_has_its_header_too)
{
	static const Elf64_Phdr program[] = {{PT_LOAD, PF_R | PF_X, 0, PROGRAM, .p_filesz = PAGE},
					     {PT_DYNAMIC, PF_R, DYNAMIC_AT, PROGRAM + DYNAMIC_AT, .p_filesz = 32}};
	static const Elf64_Phdr library[] = {{PT_LOAD, PF_R | PF_X, 0, 0, .p_filesz = DYNAMIC_AT},
					     {PT_LOAD, PF_R | PF_W, DYNAMIC_AT, DATA_AT + DYNAMIC_AT, .p_filesz = 64}};

	for (int code_dumped = 0; code_dumped < 2; code_dumped++) {
		struct fake_core *fake = fake_core_x86_64(arena);
		struct blob *first = fake_core_map(fake, PROGRAM, PAGE, PF_R | PF_X);
		struct blob *code = fake_core_map(fake, LIBRARY, PAGE, PF_R | PF_X);
		fake_core_thread(fake, 1, 0, &(struct registers){0});
		add_image(first, ET_EXEC, program, COUNT_OF(program));
		blob_set(first, DYNAMIC_AT, DT_DEBUG, 8);
		blob_set(first, DYNAMIC_AT + 8, PROGRAM + 0x900, 8);
		blob_set(first, 0x908, PROGRAM + 0xa00, 8); /* r_map */
		blob_set(first, 0xa00, LIBRARY, 8);
		blob_set(first, 0xa08, PROGRAM + 0xb00, 8);
		blob_set(first, 0xa10, LIBRARY + DATA_AT + DYNAMIC_AT, 8);
		blob_set(first, 0xb00, 'l', 8);
		if (code_dumped)
			add_image(code, ET_DYN, library, COUNT_OF(library));
		add_image(fake_core_map(fake, LIBRARY + DATA_AT, PAGE, PF_R), ET_DYN, library, COUNT_OF(library));
		const struct module *module = module_at(fake_core_open(fake), LIBRARY + 16);
		CHECK(module);
		CHECK_TEXT(module->name, "l");
		CHECK_EQUAL(module->start, LIBRARY);
	}
}

TEST(a_part_of_a_file_that_is_mapped_as_code_alone_is_no_image)
{
	static const struct line lines[] = {
		{0x100000, 0x101000, 0x5000, PF_R | PF_X, "/node"},
		{0x200000, 0x201000, 0x8000, PF_R, "/archive"},
		{0x201000, 0x202000, 0x9000, PF_R | PF_X, "/archive"},
		{0x202000, 0x203000, 0x9000, PF_R | PF_W, "/archive"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 1);
	CHECK_EQUAL(process->modules.at[0]->file_offset, 0x8000);
}
