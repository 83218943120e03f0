/* What the stored cores of the architectures do not reach. */
#include "elf/image.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"
#include "unwind/frame_pointer.h"
#include "unwind/signal.h"

enum {
	CODE = 0x10000,
	CONSTANTS = 0x20000,
	STACK = 0x30000,
	SIZE = 0x4000
};

static const struct encoding le32 = {.word = 4}, le64 = {.word = 8}, be64 = {.big_endian = true, .word = 8};

struct setup {
	struct fake_core *fake;
	struct blob *code, *stack;
	struct registers registers;
};

static struct setup setup_of(struct arena *arena, uint16_t machine, struct encoding encoding)
{
	struct setup setup = {.fake = fake_core_new(arena, machine, encoding), .registers = {CODE, true}};

	setup.code = fake_core_map(setup.fake, CODE, SIZE, PF_R | PF_X);
	fake_core_map(setup.fake, CONSTANTS, SIZE, PF_R);
	setup.stack = fake_core_map(setup.fake, STACK, SIZE, PF_R | PF_W);
	blob_pad(setup.stack, SIZE);
	fake_core_thread(setup.fake, 1, 11, &setup.registers);
	return setup;
}

static struct process *open_core(struct setup *setup)
{
	blob_pad(setup->code, SIZE);
	struct process *process = fake_core_open(setup->fake);
	CHECK(process);
	registers_set(&setup->registers, process->machine->sp, STACK);
	return process;
}

/* Where the process was interrupted, if it stands at an offset into its code, and that is a trampoline. */
static uint64_t interrupted_at(struct setup *setup, uint64_t offset)
{
	struct process *process = open_core(setup);
	struct registers registers = setup->registers;

	registers.pc = CODE + offset;
	const struct trampoline *trampoline = signal_trampoline_at(process, &registers);
	return trampoline && signal_step(process, trampoline, &registers).result == STEP_DONE ? registers.pc : 0;
}

TEST(a_thread_may_stand_in_a_trampoline_that_has_moved_sp)
{
	struct setup x86 = setup_of(arena, EM_386, le32), ppc64 = setup_of(arena, EM_PPC64, be64);

	BLOB_BYTES(x86.code, 0x58, 0xb8, 0x77, 0, 0, 0, 0xcd, 0x80);
	blob_set(x86.stack, 56, 0x1111, 4);
	blob_set(x86.stack, 60, 0x2222, 4);
	CHECK_EQUAL(interrupted_at(&x86, 0), 0x2222);
	CHECK_EQUAL(interrupted_at(&x86, 1), 0x1111);
	CHECK_EQUAL(interrupted_at(&x86, 6), 0x1111);

	BLOB_BYTES(ppc64.code, 0x38, 0x21, 0, 0x80, 0x38, 0, 0, 0xac, 0x44, 0, 0, 2);
	blob_set(ppc64.stack, 352, STACK + 1000, 8);
	blob_set(ppc64.stack, 1000 + 256, 0x2220, 8);
	blob_set(ppc64.stack, 224, STACK + 2000, 8);
	blob_set(ppc64.stack, 2000 + 256, 0x1110, 8);
	CHECK_EQUAL(interrupted_at(&ppc64, 0), 0x2220);
	CHECK_EQUAL(interrupted_at(&ppc64, 4), 0x1110);
	CHECK_EQUAL(interrupted_at(&ppc64, 8), 0x1110);
}

TEST(loading_the_number_of_sigreturn_makes_no_trampoline)
{
	struct setup arm = setup_of(arena, EM_ARM, le32);

	blob_word(arm.code, 0xe3a07077); /* mov r7, #119 */
	blob_word(arm.code, 0xe3a07077);
	blob_word(arm.code, 0xef000000); /* svc 0 */
	blob_set(arm.stack, 32 + 15 * 4, 0x1110, 4);
	CHECK_EQUAL(interrupted_at(&arm, 0), 0);
	CHECK_EQUAL(interrupted_at(&arm, 4), 0x1110);
}

/* The fault in an x86_64 context that stands at the two bytes of `code`, with the number 0 for none. */
static struct signal_info x86_fault_of(struct arena *arena, uint16_t code, uint64_t trap, uint64_t error, uint64_t cr2)
{
	struct setup setup = setup_of(arena, EM_X86_64, le64);
	struct signal_info signal;

	blob_uint(setup.code, code, 2);
	blob_set(setup.stack, 128, CODE, 8);
	blob_set(setup.stack, 152, error, 8);
	blob_set(setup.stack, 160, trap, 8);
	blob_set(setup.stack, 176, cr2, 8);
	struct process *process = open_core(&setup);
	return arch_of(process)->trampolines->fault(process, STACK, &signal) ? signal : (struct signal_info){0};
}

enum {
	X86_STORE = 0x0789,
	X86_IDIV = 0xf9f7,
	X86_SYSCALL = 0x050f,
	PAGE_FAULT = 14,
	USER_WRITE = 6
};

TEST(the_memory_map_gives_a_page_fault_its_code)
{
	struct signal_info unmapped = x86_fault_of(arena, X86_STORE, PAGE_FAULT, USER_WRITE, 8);
	struct signal_info forbidden = x86_fault_of(arena, X86_STORE, PAGE_FAULT, USER_WRITE, CONSTANTS);

	CHECK(unmapped.number == 11 && unmapped.code == 1 && unmapped.address == 8);
	CHECK(forbidden.number == 11 && forbidden.code == 2 && forbidden.address == CONSTANTS);
}

TEST(a_stale_fault_is_dropped)
{
	CHECK_EQUAL(x86_fault_of(arena, X86_STORE, PAGE_FAULT, USER_WRITE, STACK).number, 0);
	CHECK_EQUAL(x86_fault_of(arena, X86_SYSCALL, PAGE_FAULT, USER_WRITE, 8).number, 0);
}

TEST(trap_0_is_a_division_only_at_one)
{
	CHECK_EQUAL(x86_fault_of(arena, X86_IDIV, 0, 0, 0).number, 8);
	CHECK_EQUAL(x86_fault_of(arena, X86_STORE, 0, 0, 0).number, 0);
}

TEST(signatures_are_cleared_by_the_cores_mask_or_else_above_the_address_space)
{
	struct setup noted = setup_of(arena, EM_AARCH64, le64), plain = setup_of(arena, EM_AARCH64, le64);
	struct setup large = setup_of(arena, EM_AARCH64, le64);
	struct blob masks = {.arena = arena, .encoding = le64};

	blob_word(&masks, 0);
	blob_word(&masks, 0x007fff8000000000);
	fake_core_note(noted.fake, NT_ARM_PAC_MASK, blob_contents(&masks));
	fake_core_map(large.fake, 0x000f000000000000, 0x10000, PF_R);
	CHECK_EQUAL(open_core(&noted)->code_mask & 0x0055aa8012345678, 0x12345678);
	CHECK_EQUAL(open_core(&plain)->code_mask & 0x0055aa8012345678, 0xaa8012345678);
	CHECK_EQUAL(open_core(&large)->code_mask & 0x0055aa8012345678, 0x5aa8012345678);
}

TEST(a_pc_that_failed_its_authentication_is_in_no_function)
{
	struct fake_core *fake = fake_core_new(arena, EM_AARCH64, le64);
	struct registers registers = {.pc = 0x0020000000000000 | CODE};

	fake_core_map(fake, CODE, SIZE, PF_R | PF_X);
	fake_core_thread(fake, 1, 11, &registers);
	struct process *process = fake_core_open(fake);
	CHECK(thread_registers(process, process->threads.at, false, &registers));
	CHECK(!memory_is_code(process, registers.pc));
}

TEST(the_vector_length_comes_from_its_note_and_holds_in_every_frame)
{
	enum {
		VG = 46,
		LR = 30
	};
	struct setup setup = setup_of(arena, EM_AARCH64, le64);
	struct blob header = {.arena = arena, .encoding = le64};
	struct registers registers;
	uint64_t granules = 0;

	blob_set(&header, 8, 32, 2);
	blob_pad(&header, 16);
	fake_core_note(setup.fake, NT_ARM_SVE, blob_contents(&header));
	struct process *process = open_core(&setup);
	thread_registers(process, process->threads.at, false, &registers);
	struct row leaf = {.cfa = {.kind = RULE_REGISTER, .base = process->machine->sp}, .return_column = LR};
	CHECK_EQUAL(row_apply(process, &leaf, &registers).result, STEP_DONE);
	registers_set(&registers, process->machine->sp, STACK);
	CHECK_EQUAL(signal_step(process, arch_of(process)->trampolines, &registers).result, STEP_DONE);
	CHECK(registers_get(&registers, VG, &granules));
	CHECK_EQUAL(granules, 4);
}

enum {
	FP = 0x100,
	OLDER_FP = STACK + 0x200,
	ARM_RETURN = CODE + 4,
	THUMB_RETURN = CODE + 9,
	LEAF_RETURN = CODE + 12
};

/* Steps by a frame pointer that points at record[at]. The caller's frame is laid out as the compiler's non-leaves are.
 */
static struct registers arm_caller(struct arena *arena, unsigned pointer, const uint32_t record[4], size_t at, bool gcc)
{
	struct setup setup = setup_of(arena, EM_ARM, le32);

	blob_word(setup.code, 0xeb000000); /* bl */
	blob_word(setup.code, 0xf800f000); /* bl in Thumb */
	for (size_t i = 0; i < 4; i++)
		blob_set(setup.stack, FP + 4 * i - 4 * at, record[i], 4);
	blob_set(setup.stack, OLDER_FP - STACK + (gcc ? 0 : 4), ARM_RETURN, 4);
	struct process *process = open_core(&setup);
	setup.registers.alternate_mode = pointer == 7;
	registers_set(&setup.registers, pointer, STACK + FP);
	registers_set(&setup.registers, 14, LEAF_RETURN);
	const struct row *row = frame_pointer_row(process, &setup.registers);
	CHECK(row && row_apply(process, row, &setup.registers).result == STEP_DONE);
	CHECK_EQUAL(setup.registers.value[pointer], OLDER_FP);
	return setup.registers;
}

TEST(arm_frame_records_of_each_convention_are_told_apart)
{
	CHECK_EQUAL(arm_caller(arena, 11, (uint32_t[4]){OLDER_FP, ARM_RETURN}, 1, true).pc, ARM_RETURN);
	CHECK_EQUAL(arm_caller(arena, 11, (uint32_t[4]){OLDER_FP, ARM_RETURN}, 0, true).pc, LEAF_RETURN);
	CHECK_EQUAL(arm_caller(arena, 11, (uint32_t[4]){OLDER_FP, ARM_RETURN}, 0, false).pc, ARM_RETURN);
	CHECK_EQUAL(arm_caller(arena, 11, (uint32_t[4]){OLDER_FP, 0, ARM_RETURN, CODE + 64}, 3, true).pc, ARM_RETURN);
	CHECK_EQUAL(arm_caller(arena, 7, (uint32_t[4]){OLDER_FP, THUMB_RETURN}, 0, false).pc, THUMB_RETURN - 1);
}

/* The caller of an aarch64 frame at CODE, whose x29 points at a record with the address CODE + 0x3000. */
static uint64_t aarch64_caller(struct arena *arena, uint64_t link)
{
	struct setup setup = setup_of(arena, EM_AARCH64, le64);

	blob_set(setup.stack, FP + 8, CODE + 0x3000, 8);
	struct process *process = open_core(&setup);
	registers_set(&setup.registers, 29, STACK + FP);
	registers_set(&setup.registers, 30, link);
	row_apply(process, frame_pointer_row(process, &setup.registers), &setup.registers);
	return setup.registers.pc;
}

TEST(the_link_register_counts_only_if_it_points_into_another_function)
{
	CHECK_EQUAL(aarch64_caller(arena, CODE + 0x2000), CODE + 0x2000);
	CHECK_EQUAL(aarch64_caller(arena, CODE + 0x20), CODE + 0x3000);
	CHECK_EQUAL(aarch64_caller(arena, 42), CODE + 0x3000);
}

/* Stubs that GNU ld made, and the slots that their relocations name. */
TEST(every_byte_of_a_plt_stub_leads_to_its_slot)
{
	const struct {
		uint16_t machine;
		struct encoding encoding;
		uint64_t address, slot;
		size_t count;
		uint32_t words[6];
	} stubs[] = {
		{EM_AARCH64, le64, 0x2f0, 0x20008, 4, {0x90000110, 0xf9400611, 0x91002210, 0xd61f0220}},
		{EM_AARCH64,
		 le64,
		 0x388,
		 0x20008,
		 6,
		 {0x90000110, 0xf9400611, 0x91002210, 0xd503219f, 0xd61f0220, 0xd503201f}},
		{EM_ARM, le32, 0x1b8, 0x2010, 3, {0xe28fc600, 0xe28cca01, 0xe5bcfe50}},
		{EM_RISCV, le64, 0x300, 0x2018, 4, {0x00002e17, 0xd18e3e03, 0x000e0367, 0x00000013}},
		{EM_S390, be64, 0x2f8, 0x2008, 3, {0xc0100000, 0x0e88e310, 0x10000004}},
		{EM_X86_64, le32, 0x1020, 0x4008, 3, {0x2fe225ff, 0x01680000, 0xe9000000}},
		{EM_386, le32, 0x1040, 0x4004, 3, {0xfb1e0ff3, 0x400425ff, 0x0f660000}},
	};

	for (size_t i = 0; i < COUNT_OF(stubs); i++) {
		struct image image = {.header = {.encoding = stubs[i].encoding, .machine = stubs[i].machine}};
		struct blob code = {.arena = arena, .encoding = stubs[i].encoding};
		for (size_t word = 0; word < stubs[i].count; word++)
			blob_uint(&code, stubs[i].words[word], 4);
		struct section plt = {.address = stubs[i].address, .stored = blob_contents(&code)};
		for (size_t at = 0; at < plt.stored.size; at++)
			CHECK_EQUAL(arch_find_machine(&image.header)->plt_slot(&image, &plt, plt.address + at),
				    stubs[i].slot);
	}
}
