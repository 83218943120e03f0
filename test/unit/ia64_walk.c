#include "arch/ia64/step.h"
#include "test/support/check.h"
#include "test/support/ia64_core.h"
#include "test/support/ia64_encode.h"
#include "unwind/walk.h"

#include <inttypes.h>

#define PROGRAM 0x4000000000000000u
#define OTHER_STORE 0x2000000000100000u

enum {
	SLOTS = IA64_TEST_PROCEDURE_SIZE / 16 * 3,
	CONTEXT = 176, /* from the trampoline's sp */
};

enum procedure {
	LEAF,
	ENTRY,       /* saves rp in r0 */
	PLAIN,       /* rp in r32, ar.pfs in r33 */
	IN_R4,       /* rp in r4, the caller's r4 in r32, ar.pfs in r33 */
	SPILLS_R4,   /* PLAIN with a frame of 32 bytes, r4 at sp + 16 and the primary UNaT in r34 */
	SPILLS_UNAT, /* PLAIN, with ar.unat in r34 */
	SPILLS_ONLY, /* SPILLS_R4, with the NaT bit still in ar.unat */
	IN_FLOAT,    /* rp in f2, ar.pfs in r33 */
	SPILLS_F2,   /* PLAIN, with f2 in the scratch area */
	PREDICATED,  /* rp in r32 under p2 and in r34 under p3, ar.pfs in r33, the predicates in r35 */
	SWITCHES,    /* PLAIN, with ar.bsp in r34 and ar.bspstore in r35 */
	TRAMPOLINE,  /* stores ar.bsp in its second bundle */
	INTERRUPT,
	PROCEDURE_COUNT,
};

#define PLAIN_PROLOGUE PROLOGUE_GR(0, IA64_BIT(IA64_RP) | IA64_BIT(IA64_PFS), 32)
#define PFS_IN_R33 WHERE(P3, IA64_PFS, IA64_IN_GR, 33)
#define R4_IN_FRAME FIXED_FRAME(0, 32), MOVE(X1, 0, IA64_R4, 0, IA64_AT_SP, 16)

static struct ia64_core *new_core(struct arena *arena)
{
	struct ia64_core *process = ia64_core_new(arena);
	const struct bytes procedures[PROCEDURE_COUNT] = {
		[ENTRY] = DESCRIPTORS(arena, PROLOGUE(0), WHERE(P3, IA64_RP, IA64_IN_GR, 0), BODY(SLOTS)),
		[PLAIN] = DESCRIPTORS(arena, PLAIN_PROLOGUE, BODY(SLOTS)),
		[IN_R4] = DESCRIPTORS(arena, PROLOGUE(0), WHERE(P3, IA64_RP, IA64_IN_GR, 4), PFS_IN_R33,
				      MOVE(X2, 0, IA64_R4, 0, IA64_IN_GR, 32), BODY(SLOTS)),
		[SPILLS_R4] = DESCRIPTORS(arena, PLAIN_PROLOGUE, R4_IN_FRAME, WHERE(P3, IA64_PRIUNAT, IA64_IN_GR, 34),
					  BODY(SLOTS)),
		[SPILLS_UNAT] = DESCRIPTORS(arena, PLAIN_PROLOGUE, WHERE(P3, IA64_UNAT, IA64_IN_GR, 34), BODY(SLOTS)),
		[SPILLS_ONLY] = DESCRIPTORS(arena, PLAIN_PROLOGUE, R4_IN_FRAME, BODY(SLOTS)),
		[IN_FLOAT] = DESCRIPTORS(arena, PROLOGUE(0), PFS_IN_R33, MOVE(X2, 0, IA64_RP, 0, IA64_IN_FR, 2),
					 BODY(SLOTS)),
		[SPILLS_F2] = DESCRIPTORS(arena, PLAIN_PROLOGUE,
					  {IA64_FORMAT_P6, IA64_SAVE_AREA, .set = IA64_BIT(IA64_F2)}, BODY(SLOTS)),
		[PREDICATED] =
			DESCRIPTORS(arena, PROLOGUE(0), PFS_IN_R33, WHERE(P3, IA64_PR, IA64_IN_GR, 35), BODY(SLOTS),
				    MOVE(X4, 2, IA64_RP, 0, IA64_IN_GR, 32), MOVE(X4, 3, IA64_RP, 0, IA64_IN_GR, 34)),
		[SWITCHES] = DESCRIPTORS(arena, PLAIN_PROLOGUE, WHERE(P3, IA64_BSP, IA64_IN_GR, 34),
					 WHERE(P3, IA64_BSPSTORE, IA64_IN_GR, 35), BODY(SLOTS)),
		[TRAMPOLINE] = DESCRIPTORS(arena, PROLOGUE(0), UNWABI(3, 's'), BODY(SLOTS),
					   MOVE(X1, 0, IA64_BSP, 4, IA64_AT_SP, CONTEXT + 72)),
		[INTERRUPT] = DESCRIPTORS(arena, PROLOGUE(0), UNWABI(3, 'i'), BODY(SLOTS)),
	};

	ia64_core_module(process, PROGRAM, procedures, PROCEDURE_COUNT);
	return process;
}

static uint64_t start_of(enum procedure procedure)
{
	return PROGRAM + IA64_TEST_CODE + (uint64_t)procedure * IA64_TEST_PROCEDURE_SIZE;
}

/* An address in the middle of the procedure. */
static uint64_t in(enum procedure procedure)
{
	return start_of(procedure) + 0x80;
}

static void put_words(struct blob *memory, size_t offset, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		blob_set(memory, offset + 8 * i, words[i], 8);
}

#define PUT(memory, offset, ...) \
	put_words(memory, offset, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static struct stack walk_bytes(struct ia64_core *built, struct bytes bytes, unsigned methods)
{
	struct process *process = fake_core_open_bytes(built->fake, bytes);

	CHECK(process);
	return walk_thread(walker_open(process, &(struct walk_options){.methods = methods}), process->threads.at);
}

static struct stack walk(struct ia64_core *built)
{
	ia64_core_finish(built);
	return walk_bytes(built, fake_core_bytes(built->fake), METHODS_ALL);
}

/* "procedure@bsp" for each frame, with the low 12 bits of bsp, and then why the walk ended. */
static const char *shown(struct arena *arena, struct stack stack)
{
	static const char *const names[] = {"leaf",        "entry",       "plain",    "in_r4",     "spills_r4",
					    "spills_unat", "spills_only", "in_float", "spills_f2", "predicated",
					    "switches",    "trampoline",  "interrupt"};
	const char *text = "";

	vec_each (frame, &stack.frames) {
		uint64_t index = (frame_lookup_address(frame) - start_of(LEAF)) / IA64_TEST_PROCEDURE_SIZE;
		text = arena_printf(arena, "%s%s@%" PRIx64 " ", text, index < COUNT_OF(names) ? names[index] : "?",
				    frame->bsp & 0xfff);
	}
	return arena_printf(arena, "%s- %s", text, stack.end);
}

#define CHECK_WALK(process, expected) CHECK_TEXT(shown(arena, walk(process)), expected)

/* A procedure with four locals that the entry code called. */
static struct ia64_core *called_by_entry(struct arena *arena, enum procedure procedure, uint64_t offset)
{
	struct ia64_core *process = new_core(arena);

	PUT(process->store, offset, in(ENTRY), ia64_marker(2, 1));
	ia64_core_stop(process, in(procedure), IA64_TEST_STORE + offset, ia64_marker(4, 0));
	return process;
}

TEST(skipping_and_counting_agree_with_a_walk_word_by_word)
{
	for (uint64_t start = IA64_TEST_STORE; start < IA64_TEST_STORE + 1024; start += start % 512 == 496 ? 16 : 8) {
		uint64_t address = start;
		for (int64_t count = 0; count < 200; count++, address += address % 512 == 496 ? 16 : 8) {
			CHECK_EQUAL(ia64_store_skip(start, count), address);
			CHECK_EQUAL(ia64_store_skip(address, -count), start);
			CHECK_EQUAL(ia64_store_count(start, address), count);
		}
	}
}

TEST(a_frame_can_straddle_a_nat_collection)
{
	struct ia64_core *process = new_core(arena);

	PUT(process->store, 0x1f0, in(ENTRY), 0, ia64_marker(2, 1));
	process->words[IA64_WORD_B0] = in(PLAIN);
	process->words[IA64_WORD_PFS] = ia64_marker(3, 1);
	ia64_core_stop(process, in(LEAF) + 2, IA64_TEST_STORE + 0x210, ia64_marker(0, 1));
	struct stack stack = walk(process);
	CHECK_TEXT(shown(arena, stack), "leaf@210 plain@1f0 entry@1e0 - outermost frame");
	CHECK_EQUAL(stack.frames.at[0].pc, in(LEAF) + 2);
}

TEST(a_nat_in_the_backing_store_is_no_return_address)
{
	struct ia64_core *unwritten = called_by_entry(arena, PLAIN, 0x10),
			 *written = called_by_entry(arena, PLAIN, 0x1e8);

	unwritten->words[IA64_WORD_RNAT] = 1 << 2;
	CHECK_WALK(unwritten, "plain@10 - the return address is a NaT");
	PUT(written->store, 0x1f8, (uint64_t)1 << 62);
	CHECK_WALK(written, "plain@1e8 - the saved ar.pfs is a NaT");
}

TEST(a_nat_that_no_rule_needs_does_no_harm_and_is_not_a_known_value)
{
	struct ia64_core *process = called_by_entry(arena, PLAIN, 0x10);
	uint64_t value;

	process->words[IA64_WORD_RNAT] = 1 << 4;
	process->words[IA64_WORD_NAT] = 1 << 4;
	struct stack stack = walk(process);
	const struct registers *registers = &stack.frames.at[0].state->registers;
	CHECK_TEXT(shown(arena, stack), "plain@10 entry@0 - outermost frame");
	CHECK(!registers_get(registers, 4, &value) && !registers_get(registers, 34, &value));
	CHECK(registers_get(registers, 32, &value) && value == in(ENTRY));
}

/* The procedure's caller keeps its return address in r4, which is at sp + 16. */
static struct ia64_core *called_by_in_r4(struct arena *arena, enum procedure procedure)
{
	struct ia64_core *process = new_core(arena);

	PUT(process->store, 0, 0, ia64_marker(0, 0), in(IN_R4), ia64_marker(2, 0));
	PUT(process->stack, 16, in(ENTRY));
	ia64_core_stop(process, in(procedure), IA64_TEST_STORE + 0x10, ia64_marker(3, 0));
	return process;
}

TEST(a_spilled_register_takes_its_nat_bit_from_the_primary_unat)
{
	struct ia64_core *clear = called_by_in_r4(arena, SPILLS_R4), *set = called_by_in_r4(arena, SPILLS_R4);

	clear->words[IA64_WORD_UNAT] = UINT64_MAX;
	PUT(clear->store, 0x20, ~(uint64_t)(1 << 2));
	CHECK_WALK(clear, "spills_r4@10 in_r4@0 entry@0 - outermost frame");
	PUT(set->store, 0x20, 1 << 2);
	CHECK_WALK(set, "spills_r4@10 in_r4@0 - the return address is a NaT");
}

TEST(a_callers_unat_is_restored_for_its_own_spills)
{
	struct ia64_core *process = called_by_in_r4(arena, SPILLS_ONLY);

	PUT(process->store, 0x28, in(SPILLS_ONLY), ia64_marker(3, 0), 1 << 2);
	ia64_core_stop(process, in(SPILLS_UNAT), IA64_TEST_STORE + 0x28, ia64_marker(3, 0));
	CHECK_WALK(process, "spills_unat@28 spills_only@10 in_r4@0 - the return address is a NaT");
}

TEST(a_return_address_can_pass_through_a_spilled_floating_point_register)
{
	for (int nat = 0; nat < 2; nat++) {
		struct ia64_core *process = new_core(arena);
		PUT(process->store, 0, 0, ia64_marker(0, 0), in(IN_FLOAT), ia64_marker(2, 0));
		PUT(process->stack, 0, nat ? 0 : in(ENTRY), nat ? 0x1fffe : 0x1003e);
		ia64_core_stop(process, in(SPILLS_F2), IA64_TEST_STORE + 0x10, ia64_marker(2, 0));
		CHECK_WALK(process, nat ? "spills_f2@10 in_float@0 - the return address is a NaT"
					: "spills_f2@10 in_float@0 entry@0 - outermost frame");
	}
}

TEST(a_recursion_that_keeps_rp_in_r4_is_no_circle)
{
	struct ia64_core *process = new_core(arena);

	for (size_t i = 0; i < 20; i++)
		PUT(process->store, 16 * i, in(i == 1 ? ENTRY : IN_R4), ia64_marker(i ? 2 : 0, 0));
	process->words[4] = in(IN_R4);
	ia64_core_stop(process, in(IN_R4), IA64_TEST_STORE + 0x130, ia64_marker(2, 0));
	struct stack stack = walk(process);
	CHECK_TEXT(stack.end, "outermost frame");
	CHECK_EQUAL(stack.frames.count, 21);
}

TEST(each_frame_at_one_address_goes_by_its_own_predicates)
{
	struct ia64_core *process = new_core(arena);

	PUT(process->store, 0, 0, ia64_marker(0, 0), in(ENTRY), 0);
	PUT(process->store, 0x20, in(PREDICATED), ia64_marker(4, 0), 0, 1 << 3);
	PUT(process->store, 0x40, in(PREDICATED), ia64_marker(4, 0));
	process->words[IA64_WORD_PR] = 1 << 2;
	ia64_core_stop(process, in(PLAIN), IA64_TEST_STORE + 0x40, ia64_marker(2, 0));
	CHECK_WALK(process, "plain@40 predicated@20 predicated@0 entry@0 - outermost frame");
}

TEST(rotated_registers_are_read_from_their_plain_places)
{
	struct ia64_core *process = new_core(arena);

	PUT(process->store, 0, ia64_marker(0, 0), 0, 0, 0, 0, 0, 0, in(ENTRY));
	ia64_core_stop(process, in(PLAIN), IA64_TEST_STORE, ia64_marker(8, 0) | 1 << 14 | 7 << 18);
	CHECK_WALK(process, "plain@0 entry@0 - outermost frame");
}

TEST(a_frame_that_shrank_for_a_tail_call_has_restored_its_registers)
{
	struct ia64_core *process = new_core(arena);

	process->words[IA64_WORD_B0] = in(ENTRY);
	process->words[IA64_WORD_PFS] = ia64_marker(2, 0);
	ia64_core_stop(process, in(PLAIN), IA64_TEST_STORE + 0x10, ia64_marker(0, 0));
	CHECK_WALK(process, "plain@10 entry@0 - outermost frame");
}

TEST(a_call_can_be_the_last_instruction_of_its_procedure)
{
	struct ia64_core *process = called_by_entry(arena, PLAIN, 0x10);

	PUT(process->store, 0x10, start_of(ENTRY + 1));
	CHECK_WALK(process, "plain@10 entry@0 - outermost frame");
}

TEST(a_backing_store_that_is_cut_off_ends_the_walk_and_says_where)
{
	struct ia64_core *process = new_core(arena);
	struct fake_core *fake = process->fake;

	/* The caller's registers are in a mapping of their own, which comes last in the file. */
	struct blob *below = fake_core_map(fake, IA64_TEST_STORE - 0x100, 0x100, PF_R | PF_W);
	PUT(below, 0xe8, in(ENTRY), ia64_marker(2, 0), 0);
	PUT(process->store, 0, in(PLAIN), ia64_marker(2, 0));
	ia64_core_stop(process, in(PLAIN), IA64_TEST_STORE, ia64_marker(2, 0));
	CHECK_WALK(process, "plain@0 plain@fe8 entry@fd8 - outermost frame");
	struct bytes whole = fake_core_bytes(fake);
	CHECK_TEXT(shown(arena, walk_bytes(process, bytes_slice(whole, 0, whole.size - 16), METHODS_ALL)),
		   "plain@0 plain@fe8 - the saved ar.pfs at 0x600007fffffffff0 is not in the core, which is truncated "
		   "(ulimit -c?)");
}

TEST(damaged_saves_give_no_frame)
{
	static const struct {
		uint64_t rp, pfs;
		const char *end;
	} cases[] = {
		{0, 0, "plain@10 - the return address 0x0 is not in code"},
		{IA64_TEST_STACK + 16, 0, "plain@10 - the return address 0x60000ffffff00010 is not in code"},
		{PROGRAM + 0x2188, 0, "plain@10 - the return address 0x4000000000002188 is not in code"},
		{PROGRAM + 0x2180, 0x181, "plain@10 - the saved ar.pfs 0x181 is no frame marker"},
		{PROGRAM + 0x2080, 0, "plain@10 leaf@10 - no unwind table covers this frame"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ia64_core *process = called_by_entry(arena, PLAIN, 0x10);
		PUT(process->store, 0x10, cases[i].rp, cases[i].pfs);
		CHECK_WALK(process, cases[i].end);
	}
}

TEST(damaged_unwind_information_is_named)
{
	static const struct {
		uint64_t header;
		const char *end;
	} cases[] = {
		{(uint64_t)2 << 48 | 1, "has the unknown version 2"},
		{(uint64_t)1 << 48 | UINT32_MAX, "is larger than the limit of 256 KiB"},
		{(uint64_t)1 << 48 | 0x1000, "the unwind table at 0x2000000000004000 is not mapped"},
		{(uint64_t)1 << 48 | 1, "of the procedure at 0x2000000000002000, the record 0xba at byte 1 is unknown"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ia64_core *process = new_core(arena);
		struct blob *image = ia64_core_module(process, 0x2000000000000000,
						      &(struct bytes){(const uint8_t *)"\x03\xba", 2}, 1);
		PUT(image, 0x400, cases[i].header);
		ia64_core_stop(process, 0x2000000000002000, IA64_TEST_STORE, 0);
		CHECK_CONTAINS(walk(process).end, cases[i].end);
	}
	CHECK_WALK(called_by_entry(arena, INTERRUPT, 0),
		   "interrupt@0 - the frame is of the unknown kind unwabi 3, 105");
}

TEST(a_call_to_what_is_not_code_returns_through_b0)
{
	struct ia64_core *process = new_core(arena);

	process->words[IA64_WORD_B0] = in(ENTRY);
	ia64_core_stop(process, 0, IA64_TEST_STORE, 0);
	struct stack stack = walk(process);
	CHECK_TEXT(shown(arena, stack), "?@0 entry@0 - outermost frame");
	CHECK_EQUAL(stack.frames.at[1].method, METHOD_BAD_CALL);
	CHECK_CONTAINS(walk_bytes(process, fake_core_bytes(process->fake), 1u << METHOD_STEPPER).end,
		       "needs the method bad-call");
}

static struct blob *other_store(struct ia64_core *process)
{
	struct blob *store = fake_core_map(process->fake, OTHER_STORE, 0x1000, PF_R | PF_W);

	blob_pad(store, 0x1000);
	return store;
}

TEST(registers_that_were_not_flushed_are_found_in_the_new_store)
{
	struct ia64_core *process = new_core(arena);
	struct blob *other = other_store(process);

	/* The caller's r32 was written to the old store. Its r33 lies before a collection in the new one. */
	PUT(process->store, 0x10, in(ENTRY));
	PUT(other, 0x1f0, ia64_marker(2, 0), 0, in(PLAIN), ia64_marker(2, 0), IA64_TEST_STORE + 0x20,
	    IA64_TEST_STORE + 0x18);
	ia64_core_stop(process, in(SWITCHES), OTHER_STORE + 0x200, ia64_marker(4, 0));
	CHECK_WALK(process, "switches@200 plain@10 entry@0 - outermost frame");
}

/* A signal frame at the stack's start, for a PLAIN frame of two registers that ends at 0x20 in the store. */
static void put_signal_frame(struct ia64_core *process, uint64_t stored_bsp, uint64_t rbs_base)
{
	PUT(process->stack, 32, IA64_TEST_STACK + CONTEXT);
	PUT(process->stack, CONTEXT + 40, in(PLAIN) + 1, ia64_marker(2, 0), 0, 0, stored_bsp);
	PUT(process->stack, CONTEXT + 200 + 8 * IA64_SP, IA64_TEST_STACK + 0x2000);
	PUT(process->stack, CONTEXT + 2512, rbs_base);
}

TEST(a_signal_on_an_alternate_stack_takes_the_newest_registers_along)
{
	struct ia64_core *process = new_core(arena);
	struct blob *other = other_store(process);

	put_signal_frame(process, IA64_TEST_STORE + 0x20, OTHER_STORE + 0x1f0);
	PUT(process->store, 0x10, in(ENTRY));
	PUT(other, 0x1f0, ia64_marker(2, 0), 0, in(TRAMPOLINE), ia64_marker(0, 3));
	ia64_core_stop(process, in(PLAIN), OTHER_STORE + 0x200, ia64_marker(2, 0));
	struct stack stack = walk(process);
	CHECK_TEXT(shown(arena, stack), "plain@200 trampoline@200 plain@10 entry@0 - outermost frame");
	CHECK_EQUAL(stack.frames.at[2].method, METHOD_SIGNAL);
	CHECK_EQUAL(stack.frames.at[2].pc, in(PLAIN) + 1);
	CHECK_EQUAL(stack.frames.at[2].sp, IA64_TEST_STACK + 0x2000);
}

TEST(a_trampoline_that_has_not_stored_bsp_is_left_only_where_its_own_tells)
{
	static const struct {
		uint64_t bsp, locals, outputs;
		const char *walk;
	} cases[] = {
		{IA64_TEST_STORE + 0x20, 0, 0, "trampoline@20 plain@10 entry@0 - outermost frame"},
		{IA64_TEST_STORE + 0x10, 2, 0, "trampoline@10 plain@10 entry@0 - outermost frame"},
		{IA64_TEST_STORE + 0x20, 0, 3,
		 "trampoline@20 - the signal trampoline has not saved ar.bsp at this instruction"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ia64_core *process = called_by_entry(arena, PLAIN, 0x10);
		put_signal_frame(process, 0xdead0, 0);
		ia64_core_stop(process, start_of(TRAMPOLINE), cases[i].bsp,
			       ia64_marker(cases[i].locals, cases[i].outputs));
		CHECK_WALK(process, cases[i].walk);
	}
}
