/* A thread in read(7, ...), as each architecture's kernel leaves its registers. */
#include "arch/syscall.h"

#include "test/support/check.h"
#include "test/support/fake_memory.h"

enum {
	DESCRIPTOR = 7,
	RESTART = -512,
	MAX_WORDS = 48,
	PC = FAKE_MEMORY_AT + 4,
};

static const struct blocked_read {
	uint16_t elf_machine;
	struct encoding encoding;
	uint8_t code[8]; /* before the pc, and from it on */
	struct {
		uint8_t index;
		int32_t value;
	} words[5]; /* of pr_reg; the first is the result's, if the call has one */
	bool has_result;
} reads[] = {
	{EM_X86_64, {false, 8}, {0}, {{10, RESTART}, {15, 0}, {14, DESCRIPTOR}}, true},
	{EM_X86_64, {false, 4}, {0}, {{10, RESTART}, {15, 0x40000000}, {14, DESCRIPTOR}}, true},
	{EM_386, {false, 4}, {0}, {{6, RESTART}, {11, 3}, {0, DESCRIPTOR}}, true},
	{EM_AARCH64, {false, 8}, {0, 0, 0, 0, 1, 0, 0, 0xd4}, {{8, 63}, {0, DESCRIPTOR}}, false},
	{EM_RISCV, {false, 8}, {0, 0, 0, 0, 0x73}, {{17, 63}, {10, DESCRIPTOR}}, false},
	{EM_ARM, {false, 4}, {0, 0, 0, 0, 0, 0xdf}, {{7, 3}, {0, DESCRIPTOR}}, false},
	{EM_ARM, {false, 4}, {0, 0, 0, 0xef}, {{0, -4}, {7, 3}, {17, DESCRIPTOR}}, true},
	{EM_PPC64, {false, 8}, {0}, {{3, RESTART}, {0, 3}, {34, DESCRIPTOR}, {40, 0x3000}}, true},
	{EM_PPC64, {true, 8}, {0}, {{3, -RESTART}, {0, 3}, {34, DESCRIPTOR}, {40, 0xc00}, {38, 0x10000000}}, true},
	{EM_PPC, {true, 4}, {0}, {{3, -RESTART}, {0, 3}, {34, DESCRIPTOR}, {40, 0xc01}, {38, 0x10000000}}, true},
	{EM_S390, {true, 8}, {0, 0, 0x0a, 3}, {{4, RESTART}, {26, DESCRIPTOR}}, true},
	{EM_S390, {true, 4}, {0, 0, 0x0a, 0}, {{4, RESTART}, {3, 3}, {34, DESCRIPTOR}}, true},
};

/* Returns the name of the call, or NULL. With `has_returned`, it has read a byte. */
static const char *call_of(struct arena *arena, const struct blocked_read *read, bool has_returned,
			   struct blocked_call *call)
{
	struct process *process = fake_memory_open(arena, read->elf_machine, read->encoding,
						   (struct bytes){read->code, sizeof read->code});
	size_t size = process->machine->register_size;
	uint8_t general[MAX_WORDS * sizeof(uint64_t)] = {0};
	struct thread thread = {.general = {general, MAX_WORDS * size}};

	for (size_t i = 0; i < COUNT_OF(read->words); i++) {
		int64_t value = has_returned && read->has_result && i == 0 ? 1 : read->words[i].value;
		for (size_t byte = 0; value && byte < size; byte++)
			general[read->words[i].index * size + (read->encoding.big_endian ? size - 1 - byte : byte)] =
				(uint8_t)((uint64_t)value >> 8 * byte);
	}
	struct registers registers = {.pc = PC + (has_returned && !read->has_result ? 4 : 0)};
	return syscall_of_thread(process, &thread, &registers, call) ? syscall_name(process, call->number) : NULL;
}

TEST(a_blocked_call_has_its_name_and_its_first_argument)
{
	struct blocked_call call = {0};

	for (size_t i = 0; i < COUNT_OF(reads); i++) {
		CHECK_TEXT(call_of(arena, &reads[i], false, &call), "read");
		CHECK_EQUAL(call.args[0], DESCRIPTOR);
	}
}

TEST(a_call_that_has_returned_is_none)
{
	struct blocked_call call;

	for (size_t i = 0; i < COUNT_OF(reads); i++)
		CHECK(!call_of(arena, &reads[i], true, &call));
}

TEST(new_calls_have_one_number_everywhere_and_unknown_ones_no_name)
{
	struct process *process =
		fake_memory_open(arena, EM_ARM, (struct encoding){false, 4}, (struct bytes){reads->code, 1});

	CHECK_TEXT(syscall_name(process, 422), "futex_time64");
	CHECK_TEXT(syscall_name(process, 435), "clone3");
	CHECK(!syscall_name(process, 17) && !syscall_name(process, 511) && !syscall_name(process, UINT64_MAX));
}
