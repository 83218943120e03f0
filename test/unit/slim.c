/* A slim core has the mappings of the whole one, and its bytes where it has any. */
#include "core/slim/slim.h"
#include "core/slim/restore.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"

enum {
	PAGE = MEMORY_PAGE_SIZE,
	BASE = 0x10000,
};

static void put(void *blob, const void *data, size_t size)
{
	blob_add(blob, data, size);
}

static struct bytes written(struct slim *slim)
{
	struct blob blob = {.arena = slim->process->arena};

	slim_write(slim, (struct slim_output){put, &blob});
	return blob_contents(&blob);
}

static struct fake_core *with_thread(struct arena *arena, struct encoding encoding)
{
	struct fake_core *fake = fake_core_new(arena, EM_NONE, encoding);

	fake_core_raw_thread(fake, 7, 11, (struct bytes){0});
	return fake;
}

static void check_same_mappings(const struct process *whole, const struct process *copy)
{
	CHECK_EQUAL(copy->memory.mappings.count, whole->memory.mappings.count);
	for (size_t i = 0; i < whole->memory.mappings.count; i++) {
		const struct mapping *want = &whole->memory.mappings.at[i], *got = &copy->memory.mappings.at[i];
		CHECK(got->start == want->start && got->end == want->end && got->flags == want->flags);
	}
}

static void check_random_core(struct arena *arena, uint64_t seed)
{
	struct fake_core *fake = with_thread(arena, (struct encoding){seed & 1, seed & 2 ? 4 : 8});
	uint64_t end = BASE, kept = check_random(&seed), want, got;

	for (unsigned i = 0; i < 12; i++) {
		uint64_t size = (1 + check_random(&seed) % 4) * PAGE, dumped = check_random(&seed) % 4 ? size : 0;
		end += check_random(&seed) % 2 * PAGE;
		struct blob *contents = fake_core_map(fake, end, size, check_random(&seed) % 8);
		while (contents->bytes.count < dumped)
			blob_uint(contents, check_random(&seed), 8);
		end += size;
	}
	struct slim slim = {.process = fake_core_open(fake)};
	for (uint64_t page = 0; page < 64; page++)
		if (kept >> page & 1)
			slim_keep(&slim, BASE + page * PAGE + 100, 1, 1);
	struct process *copy = fake_core_open_bytes(fake, written(&slim));
	CHECK(copy);
	check_same_mappings(slim.process, copy);
	for (uint64_t address = BASE; address < end; address += PAGE / 2) {
		enum memory_gap gap = memory_read(slim.process, address, &want, sizeof want);
		if (gap == MEMORY_PRESENT && !(kept >> (address - BASE) / PAGE & 1))
			gap = MEMORY_NOT_KEPT;
		CHECK_EQUAL(memory_read(copy, address, &got, sizeof got), gap);
		CHECK(gap != MEMORY_PRESENT || got == want);
	}
}

TEST(any_choice_of_pages_reads_back_in_each_class_and_byte_order)
{
	for (uint64_t seed = 0; seed < 24; seed++)
		check_random_core(arena, seed);
}

TEST(more_pieces_than_an_elf_header_can_count)
{
	struct fake_core *fake = with_thread(arena, (struct encoding){false, 8});
	uint64_t count = PN_XNUM / 2, value; /* each mapping has a dumped part and one that is not */

	for (uint64_t i = 0; i < count; i++)
		blob_uint(fake_core_map(fake, BASE + i * PAGE, PAGE, PF_R), i, 8);
	struct slim slim = {.process = fake_core_open(fake)};
	slim_keep(&slim, 0, 0, UINT64_MAX);
	struct process *copy = fake_core_open_bytes(fake, written(&slim));
	CHECK_EQUAL(copy->header.segment_count, PN_XNUM);
	check_same_mappings(slim.process, copy);
	CHECK(memory_word(copy, BASE + (count - 1) * PAGE, &value));
	CHECK_EQUAL(value, count - 1);
}

TEST(a_damaged_list_of_mappings_leaves_the_kept_pages)
{
	struct fake_core *fake = with_thread(arena, (struct encoding){false, 8});
	uint64_t value;

	blob_uint(fake_core_map(fake, BASE, PAGE, PF_R), 42, 8);
	struct slim slim = {.process = fake_core_open(fake)};
	slim_keep(&slim, BASE, 0, 1);
	struct bytes bytes = written(&slim);
	uint8_t *owner = memmem(bytes.data, bytes.size, SLIM_NOTE_OWNER, sizeof SLIM_NOTE_OWNER);
	owner[SLIM_NOTE_HEADER_SIZE - sizeof(Elf32_Nhdr) + 2 * sizeof(uint64_t)] = 0xff; /* the count of segments */
	CHECK(memory_word(fake_core_open_bytes(fake, bytes), BASE, &value));
	CHECK_EQUAL(value, 42);
	CHECK_CONTAINS(fake->warnings.lines.at[0], "list of mappings is damaged");
}
