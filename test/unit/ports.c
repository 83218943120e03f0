/* What the stored cores of s390x, sparc64 and loongarch64 do not show. */
#include "arch/access.h"
#include "arch/syscall.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"
#include "unwind/code.h"
#include "unwind/signal.h"
#include "unwind/walk.h"

enum {
	CODE = 0x10000,
	CONSTANTS = 0x20000,
	STACK = 0x30000,
	SIZE = 0x1000,
};

static const struct encoding be64 = {true, 8}, le64 = {false, 8};

struct setup {
	struct fake_core *fake;
	struct blob *code, *stack;
};

/* The code ends at its first zero. */
static struct setup setup_of(struct arena *arena, uint16_t machine, struct encoding encoding, const uint32_t *code)
{
	struct setup setup = {.fake = fake_core_new(arena, machine, encoding)};

	setup.code = fake_core_map(setup.fake, CODE, SIZE, PF_R | PF_X);
	while (*code)
		blob_uint(setup.code, *code++, 4);
	blob_pad(setup.code, SIZE);
	fake_core_map(setup.fake, CONSTANTS, SIZE, PF_R);
	setup.stack = fake_core_map(setup.fake, STACK, SIZE, PF_R | PF_W);
	blob_pad(setup.stack, SIZE);
	fake_core_thread(setup.fake, 1, 11, &(struct registers){.pc = CODE, .interrupted = true});
	return setup;
}

/* The fault in a context that stands between two instructions of four bytes, with the number 0 for none. */
static struct signal_info s390_fault_of(struct arena *arena, uint32_t before, uint32_t at, uint64_t r1)
{
	struct setup setup = setup_of(arena, EM_S390, be64, (const uint32_t[]){before, at, 0});
	struct signal_info signal;

	blob_set(setup.stack, 8, CODE + 4, 8);
	blob_set(setup.stack, 24, r1, 8);
	struct process *process = fake_core_open(setup.fake);
	return arch_of(process)->trampolines->fault(process, STACK, &signal) ? signal : (struct signal_info){0};
}

TEST(on_s390_a_store_to_constants_is_a_fault_and_a_load_is_none)
{
	const uint32_t nop = 0x47000000, store = 0x50201004, load = 0x58201004; /* st and l %r2, 4(%r1) */
	struct signal_info signal = s390_fault_of(arena, nop, store, CONSTANTS);

	CHECK(signal.number == 11 && signal.code == 2 && signal.address == CONSTANTS + 4);
	CHECK_EQUAL(s390_fault_of(arena, nop, load, CONSTANTS).number, 0);
	CHECK_EQUAL(s390_fault_of(arena, nop, store, STACK).number, 0);
}

TEST(on_s390_a_division_failed_only_if_its_divisor_is_zero)
{
	const uint32_t nop = 0x47000000, divide = 0xb90d0021, into_divisor = 0xb90d0001; /* dsgr %r2 and %r0, %r1 */
	struct signal_info signal = s390_fault_of(arena, divide, nop, 0);

	CHECK(signal.number == 8 && signal.code == 1 && signal.address == CODE);
	CHECK_EQUAL(s390_fault_of(arena, divide, nop, 7).number, 0);
	CHECK_EQUAL(s390_fault_of(arena, into_divisor, nop, 0).number, 0);
}

static enum code_kind sparc_kind_of(struct arena *arena, uint32_t word, uint32_t slot)
{
	struct setup setup = setup_of(arena, EM_SPARCV9, be64, (const uint32_t[]){word, slot, 0});

	return code_kind_at(code_open(fake_core_open(setup.fake)), CODE, false);
}

TEST(on_sparc_the_delay_slot_tells_a_call_from_a_tail_call)
{
	const uint32_t call = 0x40000010, nop = 0x01000000, restore = 0x81e80000, g1_to_o7 = 0x9e100001;

	CHECK_EQUAL(sparc_kind_of(arena, call, nop), CODE_CALL);
	CHECK_EQUAL(sparc_kind_of(arena, call, restore), CODE_JUMP);
	CHECK_EQUAL(sparc_kind_of(arena, call, g1_to_o7), CODE_JUMP);
	CHECK_EQUAL(sparc_kind_of(arena, 0x81c7e008, restore), CODE_RETURN); /* ret */
}

/* The pc of the caller of a function that stands at its third instruction, behind a `save` and this one. */
static uint64_t sparc_caller_of(struct arena *arena, uint32_t second)
{
	enum {
		SP = 14,
		O7,
		FP = 30,
		I7,
		BIAS = 2047,
		NOP = 0x01000000,
	};
	const uint32_t save = 0x9de3bf50, store = 0xc0220000, ret = 0x81c7e008, restore = 0x81e80000, call = 0x9fc04000;
	const uint32_t code[] = {save, second, store, ret, restore, call, NOP, call, NOP};
	struct fake_core *fake = fake_core_new(arena, EM_SPARCV9, be64);
	struct blob *text = fake_core_map(fake, CODE, SIZE, PF_R | PF_X);
	struct registers registers = {.pc = CODE + 8, .interrupted = true};

	for (size_t i = 0; i < COUNT_OF(code); i++)
		blob_uint(text, code[i], 4);
	blob_pad(text, SIZE);
	blob_pad(fake_core_map(fake, STACK, SIZE, PF_R | PF_W), SIZE);
	registers_set(&registers, SP, STACK - BIAS);
	registers_set(&registers, FP, STACK + 176 - BIAS);
	registers_set(&registers, O7, CODE + 20);
	registers_set(&registers, I7, CODE + 28);
	fake_core_thread(fake, 1, 11, &registers);
	struct process *process = fake_core_open(fake);
	struct walk_options options = {.methods = 1u << METHOD_CODE_ANALYSIS};
	struct stack stack = walk_thread(walker_open(process, &options), process->threads.at);
	CHECK(stack.frames.count > 1 && stack.frames.at[0].sp == STACK);
	return stack.frames.at[1].pc;
}

TEST(on_sparc_the_delay_slot_of_return_is_in_the_callers_window)
{
	CHECK_EQUAL(sparc_caller_of(arena, 0x01000000), CODE + 36); /* nop */
	CHECK_EQUAL(sparc_caller_of(arena, 0x81cfe008), CODE + 28); /* return %i7 + 8 */
}

/* The code of a system call wrapper's way out, with the helper that it calls and a caller, by their offsets. */
enum {
	WRAPPER_CALL = 4,
	WRAPPER_BACK = 12,
	WRAPPER_HELPER = 24,
	WRAPPER_CALLER = 32,
	ADD_TO_O2 = 0x1403c00a, /* add %o7, %o2, %o2, without its highest bit */
	ADD_TO_G1 = 0x0203c001, /* add %o7, %g1, %g1 */
};

static struct process *sparc_wrapper(struct arena *arena, uint32_t addition, unsigned stands_at)
{
	enum {
		G1 = 1,
		SP = 14,
		O7,
		BIAS = 2047,
		NOP = 0x01000000,
	};
	const uint32_t o7_to_g1 = 0x8210000f, g1_to_o7 = 0x9e100001, retl = 0x81c3e008;
	const uint32_t code[] = {o7_to_g1, 0x40000005,          NOP,        g1_to_o7, retl, NOP,
				 retl,     1u << 31 | addition, 0x7ffffff8, NOP,      NOP};
	struct fake_core *fake = fake_core_new(arena, EM_SPARCV9, be64);
	struct blob *text = fake_core_map(fake, CODE, SIZE, PF_R | PF_X);
	struct registers registers = {.pc = CODE + stands_at, .interrupted = true};

	for (size_t i = 0; i < COUNT_OF(code); i++)
		blob_uint(text, code[i], 4);
	blob_pad(text, SIZE);
	blob_pad(fake_core_map(fake, STACK, SIZE, PF_R | PF_W), SIZE);
	registers_set(&registers, SP, STACK - BIAS);
	registers_set(&registers, O7, CODE + WRAPPER_CALL);
	registers_set(&registers, G1, CODE + WRAPPER_CALLER);
	fake_core_thread(fake, 1, 11, &registers);
	return fake_core_open(fake);
}

TEST(on_sparc_a_leaf_that_fetches_the_pc_has_its_return_address_in_g1)
{
	const unsigned places[] = {WRAPPER_CALL + 4, WRAPPER_HELPER, WRAPPER_HELPER + 4, WRAPPER_BACK};
	struct walk_options options = {.methods = 1u << METHOD_CODE_ANALYSIS};

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		struct process *process = sparc_wrapper(arena, ADD_TO_O2, places[i]);
		struct stack stack = walk_thread(walker_open(process, &options), process->threads.at);
		size_t wrapper = places[i] >= WRAPPER_HELPER;
		CHECK(stack.frames.count > wrapper + 1);
		CHECK(!wrapper || stack.frames.at[1].pc == CODE + WRAPPER_BACK);
		CHECK_EQUAL(stack.frames.at[wrapper + 1].pc, CODE + WRAPPER_CALLER + 8);
	}
}

TEST(on_sparc_a_helper_that_overwrites_g1_leaves_no_return_address)
{
	struct registers returning = {.pc = CODE + WRAPPER_BACK, .known = {{UINT64_MAX}}};

	CHECK(code_row(code_open(sparc_wrapper(arena, ADD_TO_O2, WRAPPER_HELPER)), &returning));
	CHECK(!code_row(code_open(sparc_wrapper(arena, ADD_TO_G1, WRAPPER_HELPER)), &returning));
}

/* Whether a return into a mapping that is not dumped is taken for the end of a signal handler. */
static bool is_handlers_return(struct arena *arena, uint64_t vdso, uint64_t signal)
{
	struct setup setup = setup_of(arena, EM_LOONGARCH, le64, (const uint32_t[]){0});
	struct blob auxv = {.arena = arena, .encoding = le64};
	struct registers registers = {.pc = CONSTANTS + 16};

	blob_word(&auxv, AT_SYSINFO_EHDR);
	blob_word(&auxv, vdso);
	fake_core_note(setup.fake, NT_AUXV, blob_contents(&auxv));
	blob_set(setup.stack, 0, signal, 4);
	registers_set(&registers, 3, STACK);
	return signal_trampoline_at(fake_core_open(setup.fake), &registers);
}

TEST(a_vdso_that_is_not_in_the_core_still_ends_a_handler)
{
	CHECK(is_handlers_return(arena, CONSTANTS, 11));
	CHECK(!is_handlers_return(arena, CONSTANTS, 0));
	CHECK(!is_handlers_return(arena, CODE, 11));
}

TEST(on_loongarch_a_frame_may_be_too_large_for_one_instruction)
{
	static const uint32_t code[] = {
		0x02ffc063, /* addi.d sp, sp, -16 */
		0x29c02061, /* st.d ra, sp, 8 */
		0x15ffffcc, /* lu12i.w t0, -2 */
		0x0380418c, /* ori t0, t0, 16 */
		0x0010b063, /* add.d sp, sp, t0 */
		0x4c000081, /* jirl ra, a0, 0 */
		0,
	};
	struct setup setup = setup_of(arena, EM_LOONGARCH, le64, code);
	const struct row *row = code_row_within(code_open(fake_core_open(setup.fake)),
						&(struct registers){.pc = CODE + 24}, CODE, CODE + 24);

	CHECK(row && row->cfa.base == 3 && row->cfa.offset == 8192 && row_rule(row, 1)->offset == -8);
}

TEST(on_loongarch_a_store_has_a_base_an_offset_and_a_size)
{
	static const uint8_t store[] = {0x84, 0xf1, 0xbf, 0x29}; /* st.w a0, t0, -4 */
	const struct machine *machine =
		arch_find_machine(&(struct elf_header){.machine = EM_LOONGARCH, .encoding = le64});
	struct memory_access access;

	CHECK(access_decode(((const struct arch *)machine)->decoder,
			    &(struct encoded){.bytes = {store, 4}, .machine = machine}, &access));
	CHECK(access.base == 12 && access.offset == -4 && access.size == 4);
}

/* The call of a thread that stands behind `ta 0x6d` with futex's number, as the kernel leaves it. 0 for none. */
static struct blocked_call sparc_call_of(struct arena *arena, uint64_t o0, uint64_t state)
{
	struct setup setup = setup_of(arena, EM_SPARCV9, be64, (const uint32_t[]){0x91d0206d, 0});
	struct process *process = fake_core_open(setup.fake);
	struct blob words = {.arena = arena, .encoding = be64};
	struct blocked_call call;

	blob_pad(&words, (size_t)36 * 8);
	blob_set(&words, 8, 142, 8);
	blob_set(&words, (size_t)6 * 8, STACK, 8);
	blob_set(&words, (size_t)8 * 8, o0, 8);
	blob_set(&words, (size_t)32 * 8, state, 8);
	struct thread thread = {.general = blob_contents(&words)};
	CHECK(strcmp(syscall_name(process, 142), "futex") == 0);
	return syscall_of_thread(process, &thread, &(struct registers){.pc = CODE + 4}, &call)
		       ? call
		       : (struct blocked_call){0};
}

TEST(on_sparc_the_carry_tells_an_interrupted_call_from_a_result)
{
	struct blocked_call call = sparc_call_of(arena, 512, 0x1100000000);

	CHECK(call.number == 142 && call.args[0] == STACK);
	CHECK_EQUAL(sparc_call_of(arena, 512, 0).number, 0);
}
