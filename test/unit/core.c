/* Headers, notes and the memory view. */
#include "base/limits.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"

enum {
	PAGE = 4096
};

static struct fake_core *with_thread(struct fake_core *fake)
{
	fake_core_thread(fake, 77, 11, &(struct registers){.pc = 0x1234});
	return fake;
}

static struct process *open_cut(struct fake_core *fake, size_t lost)
{
	struct bytes whole = fake_core_bytes(fake);

	return fake_core_open_bytes(fake, bytes_slice(whole, 0, whole.size - lost));
}

TEST(the_process_in_each_layout_with_strings_that_have_no_nul)
{
	const struct {
		uint16_t machine;
		struct encoding encoding;
		uint8_t uid_at, uid_size, pid_at, name_at;
	} layouts[] = {
		{EM_X86_64, {false, 8}, 16, 4, 24, 40},
		{EM_S390, {true, 8}, 16, 4, 24, 40},
		{EM_386, {false, 4}, 8, 2, 12, 28},
		{EM_PPC, {true, 4}, 8, 4, 16, 32},
	};

	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		struct fake_core *fake = with_thread(fake_core_new(arena, layouts[i].machine, layouts[i].encoding));
		struct blob info = {.arena = arena, .encoding = layouts[i].encoding};
		struct registers registers;
		blob_set(&info, layouts[i].uid_at, 1000, layouts[i].uid_size);
		blob_set(&info, layouts[i].pid_at, 4242, 4);
		blob_pad(&info, layouts[i].name_at);
		for (int k = 0; k < 16 + 80; k++)
			blob_uint(&info, k < 16 ? 'n' : 'c', 1);
		fake_core_note(fake, NT_PRPSINFO, blob_contents(&info));

		const struct process *process = fake_core_open(fake);
		CHECK(process && process->threads.at->tid == 77 && process->signal.number == 11);
		CHECK(process->pid == 4242 && process->uid == 1000);
		CHECK_TEXT(process->name, "nnnnnnnnnnnnnnnn");
		CHECK_EQUAL(strlen(process->command_line), 80);
		CHECK(thread_registers(process, process->threads.at, false, &registers) && registers.pc == 0x1234);
	}
}

TEST(more_than_65535_segments_even_when_the_count_is_cut_off)
{
	enum {
		COUNT = 70000
	};
	struct fake_core *fake = with_thread(fake_core_x86_64(arena));
	uint64_t value;

	for (uint64_t i = 1; i < COUNT; i++)
		fake_core_map(fake, 2 * i * PAGE, PAGE, PF_R);
	blob_word(fake_core_map(fake, (uint64_t)2 * COUNT * PAGE, PAGE, PF_R), 99);
	for (size_t lost = 0; lost <= sizeof(Elf64_Shdr); lost += sizeof(Elf64_Shdr)) {
		struct process *process = open_cut(fake, lost);
		CHECK(process && memory_word(process, (uint64_t)2 * COUNT * PAGE, &value) && value == 99);
	}
}

TEST(a_segment_count_past_the_limit_is_refused)
{
	struct fake_core *fake = with_thread(fake_core_x86_64(arena));
	struct blob file = {.arena = arena, .encoding = fake->encoding};
	struct bytes bytes = fake_core_bytes(fake);

	blob_add(&file, bytes.data, bytes.size);
	blob_set(&file, offsetof(Elf64_Ehdr, e_phnum), PN_XNUM, 2);
	blob_set(&file, offsetof(Elf64_Ehdr, e_shoff), bytes.size, 8);
	blob_set(&file, bytes.size + offsetof(Elf64_Shdr, sh_info), LIMIT_SEGMENTS + 1, 4);
	CHECK(!fake_core_open_bytes(fake, blob_contents(&file)));
	CHECK_CONTAINS(fake->error.text, "more than the limit");
}

TEST(a_read_gives_the_bytes_or_the_reason)
{
	struct fake_core *fake = with_thread(fake_core_x86_64(arena));
	uint64_t value;

	blob_set(fake_core_map(fake, 0x1000, PAGE, PF_R), PAGE - 4, 0x55667788, 4);
	blob_uint(fake_core_map(fake, 0x2000, PAGE, PF_R), 0x11223344, 4);
	blob_pad(fake_core_map(fake, 0x5000, PAGE, PF_R), PAGE);
	struct process *process = open_cut(fake, 100);
	CHECK(memory_word(process, 0x1ffc, &value));
	CHECK_EQUAL(value, 0x1122334455667788);
	CHECK_EQUAL(memory_read(process, 0x2000, &value, 8), MEMORY_NOT_DUMPED);
	CHECK_EQUAL(memory_read(process, 0x3000, &value, 8), MEMORY_UNMAPPED);
	CHECK_EQUAL(memory_read(process, 0x6000 - 108, &value, 8), MEMORY_PRESENT);
	CHECK_EQUAL(memory_read(process, 0x6000 - 107, &value, 8), MEMORY_TRUNCATED);
	CHECK_CONTAINS(fake->warnings.lines.at[0], "truncated: 100 of");
}

TEST(a_broken_note_costs_only_itself)
{
	struct fake_core *fake = with_thread(fake_core_x86_64(arena));
	struct blob files = {.arena = arena, .encoding = fake->encoding};

	blob_word(&files, UINT64_MAX / 3);
	blob_word(&files, PAGE);
	fake_core_note(fake, NT_FILE, blob_contents(&files));
	fake_core_note(fake, NT_PRSTATUS, bytes_slice(blob_contents(&files), 0, 5));
	const struct process *process = fake_core_open(with_thread(fake));
	CHECK(process && process->threads.count == 2);
	CHECK_EQUAL(fake->warnings.lines.count, 2);
	CHECK_CONTAINS(fake->warnings.lines.at[0], "is damaged");
}

TEST(notes_that_are_cut_keep_their_whole_threads)
{
	struct fake_core *fake = with_thread(with_thread(fake_core_x86_64(arena)));
	size_t note_size = fake->notes.bytes.count / 2;
	const struct process *process = open_cut(fake, note_size - 4);

	CHECK(process && process->threads.count == 1);
	CHECK(!open_cut(fake, 2 * note_size - 4));
	CHECK_CONTAINS(fake->error.text, "truncated before its first thread");
}

TEST(the_thread_with_the_signal_comes_first_wherever_its_note_is)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	fake_core_thread(fake, 76, 0, &(struct registers){0});
	const struct process *process = fake_core_open(with_thread(fake));
	CHECK(process && process->threads.count == 2);
	CHECK_EQUAL(process->threads.at[0].tid, 77);
	CHECK_EQUAL(process->signal.number, 11);
}
