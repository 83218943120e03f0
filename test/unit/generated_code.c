/* What no program on this machine can register: other architectures, versions and formats, and each operation. */
#include "runtime/jit/libgcc.h"
#include "runtime/jit/libunwind.h"
#include "runtime/jit/regions.h"
#include "test/support/check.h"
#include "test/support/fake_memory.h"

enum {
	SAVE_REG = 1,
	SPILL_FP_REL,
	SPILL_SP_REL,
	ADD,
	POP_FRAMES,
	LABEL_STATE,
	COPY_STATE
};

enum {
	RBX = 3,
	RBP = 6,
	RSP = 7,
	CODE = 0x500000,
	CODE_SIZE = 100
};

static const struct encoding wide = {.word = 8};

struct operation {
	int tag, subject, when;
	int64_t value;
};

static uint64_t here(const struct blob *blob)
{
	return FAKE_MEMORY_AT + blob->bytes.count;
}

#define WORDS(blob, ...)                                                            \
	for (size_t word = 0; word < COUNT_OF(((uint64_t[]){__VA_ARGS__})); word++) \
	blob_word(blob, (uint64_t[]){__VA_ARGS__}[word])

/* Unless it is the last, the next region must follow right behind. */
#define REGION(blob, length, last, ...) \
	add_region(blob, length, last, (struct operation[]){__VA_ARGS__}, COUNT_OF(((struct operation[]){__VA_ARGS__})))

static void add_region(struct blob *blob, int length, bool last, const struct operation *operations, size_t count)
{
	blob_word(blob, last ? 0 : here(blob) + (count + 1) * (8 + (size_t)blob->encoding.word));
	blob_uint(blob, (uint64_t)length, 4);
	blob_uint(blob, count, 4);
	for (size_t i = 0; i < count; i++) {
		BLOB_BYTES(blob, (uint8_t)operations[i].tag, 0);
		blob_uint(blob, (uint64_t)operations[i].subject, 2);
		blob_uint(blob, (uint64_t)operations[i].when, 4);
		blob_word(blob, (uint64_t)operations[i].value);
	}
}

static struct registry *registry_of(const struct blob *blob, uint16_t elf_machine)
{
	struct registry *registry = arena_new(blob->arena, struct registry);

	registry->process = fake_memory_open(blob->arena, elf_machine, blob->encoding, blob_contents(blob));
	return registry;
}

/* "CFA's register+offset", and "register@offset" for each that is saved relative to the CFA. */
static const char *text_of(struct arena *arena, const struct row *row)
{
	if (!row)
		return "none";
	const char *text = arena_printf(arena, "%u%+d", row->cfa.base, (int)row->cfa.offset);
	for (unsigned i = 0; i < row->count; i++)
		if (row->rules[i].kind == RULE_AT_CFA)
			text = arena_printf(arena, "%s %u@%d", text, row->rules[i].column, (int)row->rules[i].offset);
	return text;
}

static const char *row_at(const struct blob *regions, uint16_t elf_machine, uint64_t offset)
{
	return text_of(regions->arena, regions_row(registry_of(regions, elf_machine), FAKE_MEMORY_AT, CODE,
						   CODE + CODE_SIZE, CODE + offset));
}

TEST(an_operation_takes_effect_behind_its_instruction_and_a_pop_undoes_a_spill)
{
	struct blob regions = {.arena = arena, .encoding = wide};

	REGION(&regions, 4, false, {SPILL_SP_REL, RBP, 0, 0}, {ADD, RSP, 0, -8}, {SAVE_REG, RSP, 1, RBP});
	REGION(&regions, 20, false, {ADD, RSP, 0, -32}, {SPILL_FP_REL, RBX, 4, -8});
	REGION(&regions, -6, true, {ADD, RSP, 0, 32}, {ADD, RSP, 4, 8});
	CHECK_TEXT(row_at(&regions, EM_X86_64, 0), "7+8 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 1), "7+16 6@-16 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 8), "6+16 6@-16 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 94), "6+16 3@-24 6@-16 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 98), "6+16 6@-16 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 99), "7+8 16@-8");
}

TEST(a_labelled_state_comes_back_behind_an_early_return)
{
	struct blob regions = {.arena = arena, .encoding = wide};

	REGION(&regions, 20, false, {ADD, RSP, 0, -40}, {LABEL_STATE, 0, -1, 7}, {POP_FRAMES, 0, 15, 0});
	REGION(&regions, 20, false, {COPY_STATE, 0, -1, 7});
	REGION(&regions, 20, true, {COPY_STATE, 0, -1, 8});
	CHECK_TEXT(row_at(&regions, EM_X86_64, 19), "7+8 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 20), "7+48 16@-8");
	CHECK_TEXT(row_at(&regions, EM_X86_64, 40), "none");
}

TEST(regions_count_instructions_and_registers_as_the_architecture_does)
{
	struct blob arm = {.arena = arena, .encoding = wide}, x86 = {.arena = arena, .encoding = {.word = 4}};

	REGION(&arm, 25, true, {ADD, 31, 1, -32}, {SPILL_SP_REL, 30, 1, 8});
	CHECK_TEXT(row_at(&arm, EM_AARCH64, 4), "31+0");
	CHECK_TEXT(row_at(&arm, EM_AARCH64, 8), "31+32 30@-24");
	REGION(&x86, 25, true, {ADD, 7, 0, -4}, {SPILL_SP_REL, 6, 0, 0});
	CHECK_TEXT(row_at(&x86, EM_386, 1), "4+8 5@-8 8@-4");
}

TEST(regions_that_go_in_a_circle_give_no_row)
{
	struct blob regions = {.arena = arena, .encoding = wide};

	REGION(&regions, 0, true, {ADD, RSP, 0, -8});
	blob_set(&regions, 0, FAKE_MEMORY_AT, 8);
	CHECK_TEXT(row_at(&regions, EM_X86_64, 5), "none");
}

/* A CIE and an FDE for the code at `start`, whose CFA is rsp+24. Returns the FDE's address. */
static uint64_t add_frames(struct blob *blob, uint64_t start, bool debug_frame)
{
	blob_uint(blob, 12, 4);
	blob_uint(blob, debug_frame ? UINT32_MAX : 0, 4);
	BLOB_BYTES(blob, 1, 0, 1, 0x78, 16, 0x0c, RSP, 24);
	uint64_t fde = here(blob);
	blob_uint(blob, 20, 4);
	blob_uint(blob, debug_frame ? 0 : 20, 4);
	WORDS(blob, start, CODE_SIZE, 0);
	return fde;
}

static const char *registered_row(struct registry *registry, uint64_t address)
{
	const struct range *range = ranges_find(&registry->ranges, address, NULL);
	struct jit_code code = {0};

	if (range)
		((struct registration *)range->data)->interface->describe(registry, range, address, &code);
	return text_of(registry->process->arena, code.row);
}

/* Ends the memory with a list of one table, and reads that. */
static struct registry *register_table(struct blob *memory, uint64_t format, uint64_t load_offset, uint64_t data)
{
	uint64_t list = here(memory);

	WORDS(memory, (uint64_t)1 << 32, list + 16);
	WORDS(memory, 0, 0, CODE, CODE + CODE_SIZE, 0, format, load_offset, 0, 0, 2, data);
	struct registry *registry = registry_of(memory, EM_X86_64);
	libunwind_read(registry, list);
	return registry;
}

TEST(a_table_of_wide_pairs_is_searched_less_its_load_offset)
{
	struct blob memory = {.arena = arena, .encoding = wide};
	uint64_t fde = add_frames(&memory, 0x300, false), table = here(&memory);

	WORDS(&memory, 0x300, fde);
	CHECK_TEXT(registered_row(register_table(&memory, 5, CODE - 0x300, table), CODE + 5), "7+24");
}

TEST(a_local_table_leads_to_a_debug_frame)
{
	struct blob memory = {.arena = arena, .encoding = wide};

	add_frames(&memory, CODE, true);
	uint64_t record = here(&memory);
	WORDS(&memory, CODE, CODE + CODE_SIZE, 0, FAKE_MEMORY_AT, record - FAKE_MEMORY_AT);
	CHECK_TEXT(registered_row(register_table(&memory, 1, 0, record), CODE + 5), "7+24");
}

TEST(the_tree_of_a_newer_libgcc_is_read_even_if_it_holds_itself)
{
	struct blob memory = {.arena = arena, .encoding = wide};

	add_frames(&memory, CODE, false);
	uint64_t object = here(&memory), leaf = object + 48, root = leaf + 40;
	WORDS(&memory, UINT64_MAX, 0, 0, FAKE_MEMORY_AT, 0x7f8, 0);
	WORDS(&memory, 4, (uint64_t)1 << 32 | 1, CODE, CODE_SIZE, object);
	WORDS(&memory, 4, 2, CODE, root, UINT64_MAX, leaf);
	struct registry *registry = registry_of(&memory, EM_X86_64);
	libgcc_read(registry, root);
	CHECK_EQUAL(registry->ranges.all.count, 1);
	CHECK_TEXT(registered_row(registry, CODE + CODE_SIZE - 1), "7+24");
	CHECK_TEXT(registered_row(registry, CODE + CODE_SIZE), "none");
}

TEST(of_overlapping_ranges_the_highest_rank_wins)
{
	struct ranges ranges = {0};
	uint64_t seed = 1, owners[1100] = {0};

	for (uint64_t rank = 1; rank <= 100; rank++) {
		uint64_t start = check_random(&seed) % 1000, end = start + check_random(&seed) % (rank % 10 ? 10 : 100);
		ranges_add(arena, &ranges, (struct range){.start = start, .end = end, .rank = rank});
		while (start < end)
			owners[start++] = rank;
	}
	for (uint64_t address = 0; address < COUNT_OF(owners); address++) {
		const struct range *range = ranges_find(&ranges, address, NULL);
		CHECK_EQUAL(range ? range->rank : 0, owners[address]);
	}
}
