#include "test/support/ia64_core.h"

enum {
	TABLE = 0x100,
	INFO = 0x400,
	SIGNAL_SEGV = 11,
};

static struct blob *map_whole(struct fake_core *fake, uint64_t address, uint32_t flags)
{
	struct blob *contents = fake_core_map(fake, address, IA64_TEST_MAPPING_SIZE, flags);

	blob_pad(contents, IA64_TEST_MAPPING_SIZE);
	return contents;
}

struct ia64_core *ia64_core_new(struct arena *arena)
{
	struct ia64_core *process = arena_new(arena, struct ia64_core);

	process->fake = fake_core_new(arena, EM_IA_64, (struct encoding){.word = 8});
	process->store = map_whole(process->fake, IA64_TEST_STORE, PF_R | PF_W);
	process->stack = map_whole(process->fake, IA64_TEST_STACK, PF_R | PF_W);
	process->words[IA64_SP] = IA64_TEST_STACK;
	return process;
}

static void set_segment(struct blob *image, size_t index, uint32_t type, uint64_t offset, uint64_t size)
{
	size_t at = sizeof(Elf64_Ehdr) + index * sizeof(Elf64_Phdr);

	blob_set(image, at + offsetof(Elf64_Phdr, p_type), type, 4);
	blob_set(image, at + offsetof(Elf64_Phdr, p_flags), PF_R | PF_X, 4);
	blob_set(image, at + offsetof(Elf64_Phdr, p_offset), offset, 8);
	blob_set(image, at + offsetof(Elf64_Phdr, p_vaddr), offset, 8);
	blob_set(image, at + offsetof(Elf64_Phdr, p_filesz), size, 8);
	blob_set(image, at + offsetof(Elf64_Phdr, p_memsz), size, 8);
}

struct blob *ia64_core_module(struct ia64_core *process, uint64_t start, const struct bytes *procedures, size_t count)
{
	struct blob *image = map_whole(process->fake, start, PF_R | PF_X);
	size_t entry = TABLE, info = INFO;

	memcpy(image->bytes.at, ELFMAG "\2\1\1", SELFMAG + 3);
	blob_set(image, offsetof(Elf64_Ehdr, e_type), ET_DYN, 2);
	blob_set(image, offsetof(Elf64_Ehdr, e_machine), EM_IA_64, 2);
	blob_set(image, offsetof(Elf64_Ehdr, e_phoff), sizeof(Elf64_Ehdr), 8);
	blob_set(image, offsetof(Elf64_Ehdr, e_phentsize), sizeof(Elf64_Phdr), 2);
	blob_set(image, offsetof(Elf64_Ehdr, e_phnum), 2, 2);
	for (size_t i = 0; i < count; i++) {
		size_t words = (procedures[i].size + 7) / 8;
		if (!words)
			continue;
		blob_set(image, entry, IA64_TEST_CODE + i * IA64_TEST_PROCEDURE_SIZE, 8);
		blob_set(image, entry + 8, IA64_TEST_CODE + (i + 1) * IA64_TEST_PROCEDURE_SIZE, 8);
		blob_set(image, entry + 16, info, 8);
		blob_set(image, info, (uint64_t)1 << 48 | words, 8);
		memcpy(image->bytes.at + info + 8, procedures[i].data, procedures[i].size);
		entry += 24;
		info += 8 + 8 * words;
	}
	set_segment(image, 0, PT_LOAD, 0, IA64_TEST_MAPPING_SIZE);
	set_segment(image, 1, PT_IA_64_UNWIND, TABLE, entry - TABLE);
	fake_core_file(process->fake, start, start + IA64_TEST_MAPPING_SIZE, 0,
		       arena_printf(process->fake->arena, "/nonexistent/module%zu", process->fake->files.count));
	return image;
}

void ia64_core_stop(struct ia64_core *process, uint64_t ip, uint64_t bsp, uint64_t cfm)
{
	process->words[IA64_WORD_IP] = ip & ~(uint64_t)15;
	process->words[IA64_WORD_PSR] = (ip & 15) << 41;
	process->words[IA64_WORD_CFM] = cfm;
	for (uint64_t left = cfm & 127; left; left--)
		bsp += (bsp + 8) % 512 == 504 ? 16 : 8;
	process->words[IA64_WORD_BSP] = bsp;
}

void ia64_core_finish(struct ia64_core *process)
{
	struct blob general = {.arena = process->fake->arena, .encoding = process->fake->encoding};

	for (size_t i = 0; i < COUNT_OF(process->words); i++)
		blob_word(&general, process->words[i]);
	fake_core_raw_thread(process->fake, 1, SIGNAL_SEGV, blob_contents(&general));
}
