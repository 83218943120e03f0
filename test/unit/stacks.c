/* Stacks that share a mapping, with their guards inside it. */
#include "test/support/check.h"
#include "test/support/fake_core.h"

enum {
	STACKS = 0x100000,
	BLOCK_SIZE = 0x10000,
	GUARD_SIZE = 0x1000,
	BLOCKS = 4,
	DESCRIPTOR_AT = BLOCK_SIZE - 0x900,
	FS_BASE_AT = 21 * 8,
};

/* Every block but the third has a thread. Only the descriptors of the first two say where their blocks are. */
static struct process *merged(struct arena *arena)
{
	struct fake_core *fake = fake_core_x86_64(arena);
	struct blob *memory = fake_core_map(fake, STACKS, (uint64_t)BLOCKS * BLOCK_SIZE, PF_R | PF_W);

	for (size_t i = 0; i < BLOCKS; i++) {
		struct blob general = {.arena = arena, .encoding = fake->encoding};
		blob_set(&general, FS_BASE_AT, STACKS + i * BLOCK_SIZE + DESCRIPTOR_AT, 8);
		if (i != 2)
			fake_core_raw_thread(fake, (int32_t)i + 1, 0, blob_contents(&general));
		if (i >= 2)
			continue;
		blob_set(memory, i * BLOCK_SIZE + DESCRIPTOR_AT + 0x690, STACKS + i * BLOCK_SIZE, 8);
		blob_word(memory, BLOCK_SIZE);
		blob_word(memory, GUARD_SIZE);
	}
	blob_pad(memory, (size_t)BLOCKS * BLOCK_SIZE);
	return fake_core_open(fake);
}

TEST(a_descriptor_gives_its_stack_and_guard_also_for_an_sp_in_the_guard)
{
	struct process *process = merged(arena);

	for (uint64_t into = 0; into < DESCRIPTOR_AT; into += 0x7f8) {
		struct stack_extent stack = mapping_stack(process, STACKS + BLOCK_SIZE + into);
		CHECK_EQUAL(stack.guard, STACKS + BLOCK_SIZE);
		CHECK_EQUAL(stack.start, STACKS + BLOCK_SIZE + GUARD_SIZE);
		CHECK_EQUAL(stack.end, STACKS + 2 * BLOCK_SIZE);
		CHECK_EQUAL(stack.thread->tid, 2);
	}
}

TEST(without_that_a_stack_lies_between_two_thread_pointers_and_has_no_known_guard)
{
	struct stack_extent stack = mapping_stack(merged(arena), STACKS + 3 * BLOCK_SIZE + 0x8000);

	CHECK_EQUAL(stack.start, STACKS + 2 * BLOCK_SIZE);
	CHECK_EQUAL(stack.guard, stack.start);
	CHECK_EQUAL(stack.end, STACKS + 4 * BLOCK_SIZE);
	CHECK_EQUAL(stack.thread->tid, 4);
}
