#include "arch/arm/exidx.h"

#include "arch/arm/registers.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"

enum {
	FUNCTION = 0x1000,
	INDEX = 0x8000,
	EXTAB = 0x7000,
	STACK = 0x20000,
	FRAME = STACK + 0x100
};

static const struct encoding arm = {.word = 4};

static struct bytes extab_from(const void *extab, uint32_t address)
{
	return bytes_slice(blob_contents(extab), address - EXTAB, UINT64_MAX);
}

static void add_distance(struct blob *index, uint32_t target)
{
	blob_uint(index, (target - INDEX - index->bytes.count) & 0x7fffffff, 4);
}

/* The row at an address, from an index with one function of 256 bytes. A single word is stored in the index. */
static const struct row *row_at(struct arena *arena, uint32_t address, const uint32_t *words, size_t count)
{
	struct blob index = {.arena = arena, .encoding = arm}, extab = index;

	add_distance(&index, FUNCTION);
	if (count == 1)
		blob_uint(&index, words[0], 4);
	else
		add_distance(&index, EXTAB);
	add_distance(&index, FUNCTION + 256);
	blob_uint(&index, 1, 4);
	for (size_t i = 0; i < count; i++)
		blob_uint(&extab, words[i], 4);
	return exidx_row(arena, (struct exidx_area){blob_contents(&index), INDEX, false}, address, extab_from, &extab);
}

#define ROW_AT(address, ...) \
	row_at(arena, address, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
#define ROW(...) ROW_AT(FUNCTION, __VA_ARGS__)

/* Steps a frame with sp at STACK and r7 at FRAME, in a stack whose every word holds its own address. */
static struct registers caller_by(struct arena *arena, const struct row *row)
{
	struct fake_core *fake = fake_core_new(arena, EM_ARM, arm);
	struct blob *stack = fake_core_map(fake, STACK, 0x1000, PF_R | PF_W);
	struct registers registers = {0};

	for (uint32_t address = STACK; address < STACK + 0x1000; address += 4)
		blob_word(stack, address);
	registers_set(&registers, SP, STACK);
	registers_set(&registers, R7, FRAME);
	registers_set(&registers, LR, 0x4001);
	fake_core_thread(fake, 1, 11, &registers);
	CHECK(row);
	CHECK_EQUAL(row_apply(fake_core_open(fake), row, &registers).result, STEP_DONE);
	return registers;
}

TEST(a_short_entry_moves_sp_and_pops)
{
	struct registers caller = caller_by(arena, ROW(0x8002aab0)); /* vsp += 12; pop {r4-r6, lr} */

	CHECK_EQUAL(caller.value[R4], STACK + 12);
	CHECK_EQUAL(caller.value[R4 + 2], STACK + 20);
	CHECK_EQUAL(caller.pc, STACK + 24);
	CHECK_EQUAL(caller.value[SP], STACK + 28);
}

TEST(a_leaf_returns_through_lr_in_its_instruction_set)
{
	struct registers caller = caller_by(arena, ROW(0x80b0b0b0));

	CHECK_EQUAL(caller.pc, 0x4000);
	CHECK(caller.alternate_mode);
	CHECK_EQUAL(caller.value[SP], STACK);
}

TEST(a_long_entry_starts_from_a_frame_pointer)
{
	/* vsp = r7; vsp -= 8; pop {r3}; pop {r7, lr} */
	struct registers caller = caller_by(arena, ROW(0x81019741, 0xb1088408));

	CHECK_EQUAL(caller.value[3], FRAME - 8);
	CHECK_EQUAL(caller.value[R7], FRAME - 4);
	CHECK_EQUAL(caller.pc, FRAME);
}

TEST(instructions_follow_a_personality_routine)
{
	/* vsp += 0x204 + 4 * 129; pop {r4, lr} */
	CHECK_EQUAL(caller_by(arena, ROW(0x1234, 0x01b28101, 0xa8b0b0b0)).value[SP], STACK + 0x204 + 4 * 129 + 8);
}

TEST(coprocessor_registers_take_their_room)
{
	static const struct {
		uint32_t word, size;
	} entries[] = {
		{0x80c981b0, 16}, {0x80d2b0b0, 24}, {0x80b381b0, 20}, {0x80b8b0b0, 12}, {0x80c803b0, 32},
		{0x80c1b0b0, 16}, {0x80c622b0, 24}, {0x80c705b0, 8},  {0x80c9f1b0, 16},
	};

	for (size_t i = 0; i < COUNT_OF(entries); i++)
		CHECK_EQUAL(caller_by(arena, ROW(entries[i].word)).value[SP], STACK + entries[i].size);
	CHECK_EQUAL(caller_by(arena, ROW(0x80c981b0)).value[S16 + 3], STACK + 12);
}

TEST(sp_and_pc_can_come_from_the_stack)
{
	/* pop {r0}; pop {lr}; vsp = r0; vsp += 4: a function that realigned its stack */
	CHECK_EQUAL(caller_by(arena, ROW(0x8101b101, 0x84009000)).value[SP], STACK + 4);

	struct registers caller = caller_by(arena, ROW(0x80008e00)); /* vsp += 4; pop {sp, lr, pc} */
	CHECK_EQUAL(caller.value[SP], STACK + 4);
	CHECK_EQUAL(caller.pc, STACK + 12);
}

TEST(an_entry_covers_only_its_function)
{
	CHECK(!ROW_AT(FUNCTION - 1, 0x80a8b0b0));
	CHECK(ROW_AT(FUNCTION + 255, 0x80a8b0b0));
	CHECK(!ROW_AT(FUNCTION + 256, 0x80a8b0b0));
}

TEST(refusals_reserved_instructions_and_short_entries_give_no_row)
{
	static const uint32_t words[] = {0x808000b0, 0x809db0b0, 0x809fb0b0, 0x80b100b0, 0x80b110b0,
					 0x80b4b0b0, 0x80ffb0b0, 0x80000084, 0x83b0b0b0, 0x8101b0b0};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		CHECK(!ROW(words[i]));
	CHECK(!ROW(0x8102a8b0, 0xb0b0b0b0));
}
