#include "core/minidump/machines.h"

/* Where a word of pr_reg comes from: a register in the context, or one of these. */
enum {
	ABSENT = 0,
	THREAD_POINTER = 1,
	MAX_WORDS = 34,
};

struct context_word {
	uint16_t offset;
	uint8_t size;
};

struct context_layout {
	uint16_t elf_machine;
	uint8_t word;
	uint16_t flags_at, general_end;
	uint32_t processor_flag, float_flag;
	struct context_word words[MAX_WORDS];
	uint8_t word_count;
	uint32_t float_note;
	uint16_t floats_at, floats_size;
	const char *const *folders;
};

#define FOLDERS(triplet, lib)                                                                                          \
	(const char *const[])                                                                                          \
	{                                                                                                              \
		"/usr/lib/" triplet, "/lib/" triplet, "/usr/" lib, "/" lib, "/usr/lib", "/lib", "/usr/local/lib", NULL \
	}
#define FOUR(at, size)                                                \
	{at, size}, {(at) + (size), size}, {(at) + 2 * (size), size}, \
	{                                                             \
		(at) + 3 * (size), size                               \
	}
#define SIXTEEN(at, size) \
	FOUR(at, size), FOUR((at) + 4 * (size), size), FOUR((at) + 8 * (size), size), FOUR((at) + 12 * (size), size)
#define AARCH64(flag, status_at, vectors_at)                                                                         \
	{                                                                                                            \
		.elf_machine = EM_AARCH64, .word = 8, .general_end = 276, .processor_flag = (flag), .float_flag = 4, \
		.words = {SIXTEEN(8, 8), SIXTEEN(136, 8), {264, 8}, {status_at, 4}}, .word_count = 34,               \
		.float_note = NT_FPREGSET, .floats_at = (vectors_at), .floats_size = 512,                            \
		.folders = FOLDERS("aarch64-linux-gnu", "lib64")                                                     \
	}

static const struct context_layout layouts[] = {
	{.elf_machine = EM_386,
	 .word = 4,
	 .general_end = 204,
	 .processor_flag = 0x10000,
	 .float_flag = 0x20,
	 /* ebx ecx edx esi edi ebp eax ds es fs gs orig_eax eip cs eflags esp ss */
	 .words = {{164, 4},
		   {172, 4},
		   {168, 4},
		   {160, 4},
		   {156, 4},
		   {180, 4},
		   {176, 4},
		   {152, 4},
		   {148, 4},
		   {144, 4},
		   {140, 4},
		   {ABSENT},
		   FOUR(184, 4),
		   {200, 4}},
	 .word_count = 17,
	 .float_note = NT_PRXFPREG,
	 .floats_at = 204,
	 .floats_size = 512,
	 .folders = FOLDERS("i386-linux-gnu", "lib32")},
	{.elf_machine = EM_ARM,
	 .word = 4,
	 .general_end = 72,
	 .processor_flag = 0x40000000,
	 .float_flag = 4,
	 .words = {SIXTEEN(4, 4), {68, 4}, {ABSENT}},
	 .word_count = 18,
	 .float_note = NT_ARM_VFP,
	 .floats_at = 80,
	 .floats_size = 256,
	 .folders = FOLDERS("arm-linux-gnueabihf", "lib/arm-linux-gnueabi")},
	AARCH64(0x400000, 4, 272),
	AARCH64(0x80000000, 272, 284), /* as Breakpad writes it */
	/* Its flags are not its first word, which is 0. */
	{.elf_machine = EM_X86_64,
	 .word = 8,
	 .flags_at = 48,
	 .general_end = 256,
	 .processor_flag = 0x100000,
	 .float_flag = 8,
	 /* r15 to r12, rbp rbx, r11 to r8, rax rcx rdx rsi rdi orig_rax rip cs eflags rsp ss fs_base gs_base ds es fs
	    gs */
	 .words = {{240, 8}, {232, 8}, {224, 8}, {216, 8}, {160, 8}, {144, 8},         {208, 8}, {200, 8},
		   {192, 8}, {184, 8}, {120, 8}, {128, 8}, {136, 8}, {168, 8},         {176, 8}, {ABSENT},
		   {248, 8}, {56, 2},  {68, 4},  {152, 8}, {66, 2},  {THREAD_POINTER}, {ABSENT}, FOUR(58, 2)},
	 .word_count = 27,
	 .float_note = NT_FPREGSET,
	 .floats_at = 256,
	 .floats_size = 512,
	 .folders = FOLDERS("x86_64-linux-gnu", "lib64")},
};

static uint32_t flags_of(const struct context_layout *layout, struct bytes context)
{
	return context.size >= layout->general_end ? (uint32_t)decode_uint(context.data + layout->flags_at, 4, false)
						   : 0;
}

const struct context_layout *machines_layout(struct bytes context)
{
	const uint32_t processor_bits = 0xffff0000;

	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if ((flags_of(&layouts[i], context) & processor_bits) == layouts[i].processor_flag)
			return &layouts[i];
	return NULL;
}

struct elf_header machines_header(const struct context_layout *layout)
{
	return (struct elf_header){.type = ET_CORE, .machine = layout->elf_machine, .encoding = {.word = layout->word}};
}

const char *const *machines_library_folders(const struct context_layout *layout)
{
	return layout->folders;
}

void machines_set_general(struct process *process, const struct context_layout *layout, struct bytes context,
			  uint64_t pointer, struct thread *thread)
{
	uint8_t *general = arena_alloc(process->arena, layout->word_count, layout->word);

	for (size_t i = 0; i < layout->word_count; i++) {
		struct context_word word = layout->words[i];
		/* For the number of a system call, all ones stands for none. */
		uint64_t value = word.size ? decode_uint(context.data + word.offset, word.size, false)
				 : word.offset == THREAD_POINTER ? pointer
								 : UINT64_MAX;
		if (!word.size && (word.offset == ABSENT || !pointer))
			thread->unknown_words |= (uint64_t)1 << i;
		encode_uint(general + i * layout->word, layout->word, false, value);
	}
	thread->general = (struct bytes){general, (size_t)layout->word_count * layout->word};
}

struct bytes machines_note(const struct context_layout *layout, struct bytes context, uint32_t type)
{
	return type == layout->float_note && flags_of(layout, context) & layout->float_flag
		       ? bytes_slice(context, layout->floats_at, layout->floats_size)
		       : (struct bytes){0};
}
