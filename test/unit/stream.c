/* What is kept of a stream. */
#include "core/input/stream.h"
#include "arch/arch.h"
#include "core/elf_core.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define BUDGET (256 * KIB)

enum {
	RDI = 5,
	RSP = 7,
};

static const uint64_t HEAP = 0x10000000, STACKS = 0x7000001000;

/* A flow that gives its bytes in pieces of any size. */
struct trickle {
	struct flow flow;
	struct bytes left;
	uint64_t seed;
};

static size_t drip(struct flow *flow, uint8_t *buffer, size_t size)
{
	struct trickle *trickle = (struct trickle *)flow;

	return flow_take(&trickle->left, buffer, min_u64(size, 1 + check_random(&trickle->seed) % 20000));
}

static struct byte_source *stream_of(struct fake_core *fake, struct bytes file, bool spool)
{
	struct trickle trickle = {{.produce = drip}, file, file.size};
	struct input_options options = {.spool = spool, .budget = BUDGET, .find_machine = arch_find_machine};
	struct byte_source *source = stream_read(fake->arena, &trickle.flow, &options, &fake->warnings, &fake->error);

	CHECK(source);
	return source;
}

static struct process *streamed(struct fake_core *fake)
{
	struct process *process = process_open(
		fake->arena, elf_core_source(fake->arena, stream_of(fake, fake_core_bytes(fake), false)),
		&(struct process_options){.find_machine = arch_find_machine}, &fake->warnings, &fake->error);

	CHECK(process);
	return process;
}

/* A mapping of zeros, but for its last `used` bytes. */
static void add_mapping(struct fake_core *fake, uint64_t address, size_t size, size_t used)
{
	struct blob *contents = fake_core_map(fake, address, size, PF_R | PF_W);

	contents->bytes.at = arena_array(fake->arena, size, uint8_t);
	contents->bytes.count = size;
	memset(contents->bytes.at + size - used, 0x5a, used);
}

static void add_stack(struct fake_core *fake, uint64_t address, size_t size, size_t used)
{
	fake_core_map(fake, address - MEMORY_PAGE_SIZE, MEMORY_PAGE_SIZE, 0);
	add_mapping(fake, address, size, used);
}

static void add_thread(struct fake_core *fake, uint64_t sp, uint64_t argument)
{
	fake_core_thread(fake, 1, 0, &(struct registers){.value = {[RSP] = sp, [RDI] = argument}});
}

static enum memory_gap gap(struct process *process, uint64_t address, size_t size)
{
	return memory_read(process, address, arena_array(process->arena, size, char), size);
}

TEST(a_large_heap_keeps_its_ends_and_warns_of_its_middle)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	add_thread(fake, STACKS, 0);
	add_mapping(fake, HEAP, 2 * MIB, 2 * MIB);
	add_mapping(fake, 2 * HEAP, 64 * KIB, 64 * KIB);
	add_stack(fake, STACKS, 8 * KIB, 8 * KIB);
	struct process *process = streamed(fake);
	CHECK_EQUAL(gap(process, HEAP, 64 * KIB), MEMORY_PRESENT);
	CHECK_EQUAL(gap(process, HEAP + 2 * MIB - 16 * KIB, 16 * KIB), MEMORY_PRESENT);
	CHECK_EQUAL(gap(process, 2 * HEAP, 64 * KIB), MEMORY_PRESENT);
	CHECK_EQUAL(fake->warnings.lines.count, 0);
	CHECK_EQUAL(gap(process, HEAP + MIB, 8), MEMORY_NOT_KEPT);
	CHECK_EQUAL(fake->warnings.lines.count, 1);
	CHECK_CONTAINS(fake->warnings.lines.at[0], "--spool");
	CHECK_EQUAL(elf_core_file_of(process)->bytes->lost.count, 1);
	CHECK(elf_core_file_of(process)->bytes->lost.at[0].end - elf_core_file_of(process)->bytes->lost.at[0].start >=
	      2 * MIB - BUDGET);
}

TEST(zeros_cost_nothing)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	add_thread(fake, 0, 0);
	add_mapping(fake, HEAP, 4 * MIB, 100 * KIB);
	CHECK_EQUAL(elf_core_file_of(streamed(fake))->bytes->lost.count, 0);
}

TEST(live_stacks_are_kept_beyond_the_budget)
{
	struct fake_core *fake = fake_core_x86_64(arena);
	const unsigned count = 8;

	for (uint64_t i = 0; i < count; i++) {
		add_thread(fake, STACKS + i * 4 * MIB + MIB / 2, 0);
		add_stack(fake, STACKS + i * 4 * MIB, 2 * MIB, 2 * MIB);
	}
	struct process *process = streamed(fake);
	for (uint64_t i = 0; i < count; i++)
		CHECK_EQUAL(gap(process, STACKS + i * 4 * MIB + MIB / 2 - 128, 3 * MIB / 2 + 128), MEMORY_PRESENT);
}

TEST(an_overflowed_stack_is_kept_though_sp_lies_below_it)
{
	static const uint64_t distances[] = {8, 3 * MIB};

	for (size_t i = 0; i < COUNT_OF(distances); i++) {
		struct fake_core *fake = fake_core_x86_64(arena);
		add_thread(fake, STACKS - distances[i], 0);
		add_stack(fake, STACKS, 2 * MIB, 2 * MIB);
		CHECK_EQUAL(gap(streamed(fake), STACKS, 2 * MIB), MEMORY_PRESENT);
	}
}

TEST(a_heap_does_not_starve_an_interrupted_stack)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	add_thread(fake, HEAP, 0);
	add_mapping(fake, HEAP, 8 * KIB, 8 * KIB);
	for (uint64_t i = 2; i < 10; i++)
		add_mapping(fake, i * HEAP, BUDGET, BUDGET);
	add_stack(fake, STACKS, 2 * MIB, BUDGET / 3);
	CHECK_EQUAL(gap(streamed(fake), STACKS, 2 * MIB), MEMORY_PRESENT);
}

TEST(a_mutex_and_a_coroutine_in_the_heap_are_kept)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	add_thread(fake, STACKS, 0);
	add_thread(fake, HEAP + 10 * MIB, HEAP + 5 * MIB);
	add_mapping(fake, HEAP, 20 * MIB, 20 * MIB);
	add_stack(fake, STACKS, 8 * KIB, 8 * KIB);
	struct process *process = streamed(fake);
	CHECK_EQUAL(gap(process, HEAP + 5 * MIB, 40), MEMORY_PRESENT);
	CHECK_EQUAL(gap(process, HEAP + 10 * MIB, MIB), MEMORY_PRESENT);
	CHECK_EQUAL(gap(process, HEAP + 15 * MIB, 8), MEMORY_NOT_KEPT);
}

static bool is_lost(const struct byte_source *source, uint64_t offset)
{
	vec_each (range, &source->lost)
		if (offset >= range->start && offset < range->end)
			return true;
	return false;
}

TEST(a_read_gives_the_files_bytes_up_to_the_first_that_was_let_go)
{
	uint64_t seed = 6;

	for (unsigned round = 0; round < 6; round++) {
		struct fake_core *fake = fake_core_x86_64(arena);
		bool spool = round % 2;
		add_thread(fake, HEAP, 0);
		for (uint64_t i = 1; i < 30; i++) {
			size_t size = 1 + check_random(&seed) % MIB;
			add_mapping(fake, i * HEAP, size, check_random(&seed) % size);
		}
		struct bytes file = fake_core_bytes(fake);
		struct byte_source *source = stream_of(fake, file, spool);
		CHECK_EQUAL(source->size, file.size);
		CHECK_EQUAL(source->lost.count == 0, spool);
		for (uint64_t offset = 0; offset < file.size; offset += 1 + check_random(&seed) % 20000) {
			uint8_t buffer[20000];
			struct bytes got = {buffer, source->read(source, offset, buffer, sizeof buffer)};
			CHECK(bytes_equal(got, bytes_slice(file, offset, got.size)));
			CHECK(got.size == sizeof buffer || offset + got.size == file.size ||
			      is_lost(source, offset + got.size));
		}
	}
}
