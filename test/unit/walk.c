/* The chain of methods on stacks that are built word by word. */
#include "unwind/walk.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"

enum {
	RBP = 6,
	RSP = 7,
	CODE = 0x10000,
	STACK = 0x70000,
	ELSEWHERE = 0x90000,
	SIZE = 0x1000
};

/* Frames of generated code that is full of int3, so that nothing but the saved rbp links them. `links` are the values
 * of that, and frame N returns to CODE + 16 * (N + 1). */
static struct stack walk_chain(struct arena *arena, const uint64_t *links, size_t count)
{
	struct fake_core *fake = fake_core_x86_64(arena);
	struct blob *code = fake_core_map(fake, CODE, SIZE, PF_R | PF_X),
		    *stack = fake_core_map(fake, STACK, SIZE, PF_R | PF_W);
	struct registers registers = {.pc = CODE};

	while (code->bytes.count < SIZE)
		BLOB_BYTES(code, 0xcc);
	for (size_t i = 0; i < count; i++) {
		blob_set(stack, 0x40 * (i + 1), links[i], 8);
		blob_word(stack, CODE + 16 * (i + 1));
	}
	blob_pad(stack, SIZE);
	blob_set(fake_core_map(fake, ELSEWHERE, SIZE, PF_R | PF_W), 8, CODE + 0x800, 8);
	registers_set(&registers, RSP, STACK);
	registers_set(&registers, RBP, STACK + 0x40);
	fake_core_thread(fake, 1, 11, &registers);
	struct process *process = fake_core_open(fake);
	return walk_thread(walker_open(process, &(struct walk_options){.methods = METHODS_ALL}), process->threads.at);
}

TEST(frame_pointers_lead_through_an_interpreter_that_pushes_its_return_addresses)
{
	struct stack stack = walk_chain(arena, (uint64_t[]){STACK + 0x80, STACK + 0xc0, 0}, 3);

	CHECK_EQUAL(stack.frames.count, 4);
	CHECK_EQUAL(stack.frames.at[3].pc, CODE + 48);
	CHECK_EQUAL(stack.frames.at[3].sp, STACK + 0xd0);
	CHECK_EQUAL(stack.frames.at[3].method, METHOD_FRAME_POINTER);
	CHECK(!stack.complete); /* a zero proves nothing */
}

TEST(a_frame_pointer_may_neither_leave_the_stack_nor_lead_back)
{
	CHECK_EQUAL(walk_chain(arena, (uint64_t[]){ELSEWHERE}, 1).frames.count, 2);
	CHECK_EQUAL(walk_chain(arena, (uint64_t[]){STACK + 0x80, STACK + 0x40}, 2).frames.count, 3);
	CHECK_EQUAL(walk_chain(arena, (uint64_t[]){STACK + 0x40}, 1).frames.count, 2);
}

TEST(a_frame_record_that_points_at_itself_ends_the_walk_although_sp_is_lost)
{
	enum {
		FP = 29,
		LR,
		SP
	};
	struct fake_core *fake = fake_core_new(arena, EM_AARCH64, (struct encoding){.word = 8});
	struct registers registers = {.pc = CODE};

	blob_pad(fake_core_map(fake, CODE, SIZE, PF_R | PF_X), SIZE);
	struct blob *stack = fake_core_map(fake, STACK, SIZE, PF_R | PF_W);
	/* A recursion, whose third record is its own caller's. */
	for (uint64_t at = 0x40; at <= 0xc0; at += 0x40) {
		blob_set(stack, (size_t)at, STACK + min_u64(at + 0x40, 0xc0), 8);
		blob_word(stack, CODE + 16);
	}
	blob_pad(stack, SIZE);
	registers_set(&registers, SP, STACK);
	registers_set(&registers, FP, STACK + 0x40);
	registers_set(&registers, LR, CODE + 16);
	fake_core_thread(fake, 1, 11, &registers);
	struct process *process = fake_core_open(fake);
	struct stack walked =
		walk_thread(walker_open(process, &(struct walk_options){.methods = METHODS_ALL}), process->threads.at);
	CHECK_EQUAL(walked.frames.count, 4);
	CHECK_TEXT(walked.end, "the walk goes in a circle");
}
