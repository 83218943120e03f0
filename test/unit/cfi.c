/* Entries, pointer encodings and every DW_CFA instruction, from bytes written here. */
#include "cfi/program.h"
#include "cfi/table.h"
#include "test/support/check.h"
#include "test/support/fake_cfi.h"

#include <dwarf.h>

enum {
	START = 0x1000,
	SIZE = 0x40000,
	SECTION = 0x80000,
	RBX = 3,
	RBP = 6,
	RSP = 7,
	RIP = 16
};

#define ON_ENTRY BYTES(DW_CFA_def_cfa, RSP, 8, DW_CFA_offset | RIP, 1)

static struct blob new_section(struct arena *arena)
{
	return (struct blob){.arena = arena, .encoding = {.word = 8}};
}

static struct cfi_table *table_of(const struct blob *section, bool debug_frame)
{
	struct cfi_table *table = arena_new(section->arena, struct cfi_table);

	table->section = (struct cfi_section){.bytes = blob_contents(section),
					      .encoding = section->encoding,
					      .is_debug_frame = debug_frame,
					      .address = SECTION,
					      .text_base = 0x100,
					      .data_base = 0x200};
	return table;
}

static const struct row *row_after(struct arena *arena, struct bytes instructions, uint64_t offset)
{
	struct blob section = new_section(arena);
	struct fake_cie cie = {.version = 1, .instructions = ON_ENTRY};
	struct fde fde;

	fake_cfi_cie(&section, &cie);
	fake_cfi_fde(&section, &cie, START, SIZE, instructions);
	CHECK(cfi_table_find(arena, table_of(&section, false), START + offset, &fde));
	return cfi_row(arena, &fde, START + offset);
}

static void check_rule(const struct row *row, unsigned column, enum rule_kind kind, int64_t offset)
{
	const struct rule *rule = row ? row_rule(row, column) : NULL;

	CHECK(rule);
	CHECK_EQUAL(rule->kind, kind);
	CHECK_EQUAL(rule->offset, offset);
}

TEST(each_kind_of_advance_begins_a_row)
{
	struct bytes code = BYTES(DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 16, DW_CFA_advance_loc1, 0x80,
				  DW_CFA_def_cfa_offset, 24, DW_CFA_advance_loc2, 0, 1, DW_CFA_def_cfa_offset, 32,
				  DW_CFA_advance_loc4, 0, 0, 1, 0, DW_CFA_def_cfa_offset, 40, DW_CFA_set_loc, 0, 0x10,
				  2, 0, 0, 0, 0, 0, DW_CFA_GNU_args_size, 16, DW_CFA_nop, DW_CFA_def_cfa_offset, 48);
	const uint64_t starts[] = {1, 0x81, 0x181, 0x10181, 0x20000};

	for (unsigned i = 0; i < COUNT_OF(starts); i++) {
		CHECK_EQUAL(row_after(arena, code, starts[i] - 1)->cfa.offset, 8 + 8 * i);
		CHECK_EQUAL(row_after(arena, code, starts[i])->cfa.offset, 16 + 8 * i);
	}
}

TEST(offsets_are_factored_and_signed_as_each_instruction_says)
{
	const struct row *row = row_after(arena,
					  BYTES(DW_CFA_offset | 1, 2, DW_CFA_offset_extended, 70, 3,
						DW_CFA_offset_extended_sf, 2, 0x7e, DW_CFA_GNU_negative_offset_extended,
						3, 4, DW_CFA_val_offset, 4, 5, DW_CFA_val_offset_sf, 5, 0x7f,
						DW_CFA_undefined, 8, DW_CFA_same_value, 9, DW_CFA_register, 10, 11,
						DW_CFA_offset_extended, 0x80, 2, 1, DW_CFA_def_cfa_sf, RBP, 0x7d),
					  0);

	check_rule(row, 1, RULE_AT_CFA, -16);
	check_rule(row, 70, RULE_AT_CFA, -24);
	check_rule(row, 2, RULE_AT_CFA, 16);
	check_rule(row, 3, RULE_AT_CFA, 32);
	check_rule(row, 4, RULE_CFA, -40);
	check_rule(row, 5, RULE_CFA, 8);
	check_rule(row, 8, RULE_UNDEFINED, 0);
	check_rule(row, 9, RULE_SAME, 0);
	check_rule(row, 10, RULE_REGISTER, 0);
	CHECK_EQUAL(row_rule(row, 10)->base, 11);
	CHECK_EQUAL(row->cfa.base, RBP);
	CHECK_EQUAL(row->cfa.offset, 24);
	CHECK_EQUAL(row_after(arena, BYTES(DW_CFA_def_cfa_offset_sf, 0x7c), 0)->cfa.offset, 32);
}

TEST(restore_goes_back_to_the_cie_and_restore_state_brings_back_the_cfa_too)
{
	const struct row *row = row_after(arena,
					  BYTES(DW_CFA_offset | RIP, 5, DW_CFA_offset | RBX, 2, DW_CFA_restore | RIP,
						DW_CFA_restore_extended, RBX, DW_CFA_remember_state, DW_CFA_def_cfa,
						RBP, 16, DW_CFA_offset | RBP, 2, DW_CFA_restore_state),
					  0);

	check_rule(row, RIP, RULE_AT_CFA, -8);
	CHECK_EQUAL(row->count, 1);
	CHECK_EQUAL(row->cfa.base, RSP);
	CHECK_EQUAL(row->cfa.offset, 8);
}

TEST(expressions_are_kept_and_a_register_after_one_gets_the_earlier_offset)
{
	struct bytes code =
		BYTES(DW_CFA_def_cfa_expression, 2, DW_OP_breg6, 0, DW_CFA_expression, RBX, 1, DW_OP_dup,
		      DW_CFA_val_expression, RBP, 1, DW_OP_neg, DW_CFA_advance_loc | 1, DW_CFA_def_cfa_register, RBP);
	const struct row *row = row_after(arena, code, 0);

	CHECK(row->cfa.kind == RULE_EXPRESSION && row->cfa.expression_size == 2 && *row->cfa.expression == DW_OP_breg6);
	CHECK(row_rule(row, RBX)->kind == RULE_AT_EXPRESSION && *row_rule(row, RBX)->expression == DW_OP_dup);
	CHECK(row_rule(row, RBP)->kind == RULE_EXPRESSION && *row_rule(row, RBP)->expression == DW_OP_neg);
	row = row_after(arena, code, 1);
	CHECK(row->cfa.kind == RULE_REGISTER && row->cfa.base == RBP && row->cfa.offset == 8);
}

TEST(malformed_instructions_give_no_row)
{
	uint8_t remembered[100];

	memset(remembered, DW_CFA_remember_state, sizeof remembered);
	CHECK(!row_after(arena, (struct bytes){remembered, sizeof remembered}, 0));
	CHECK(!row_after(arena, BYTES(DW_CFA_restore_state), 0));
	CHECK(!row_after(arena, BYTES(0x3f), 0));
	CHECK(!row_after(arena, BYTES(DW_CFA_expression, RBX, 9, DW_OP_dup), 0));
}

static bool read_doubled(const void *context, uint64_t address, uint64_t *value)
{
	*value = 2 * address;
	return !context;
}

TEST(every_pointer_encoding)
{
	const struct {
		uint8_t encoding;
		struct bytes bytes;
		uint64_t value;
	} cases[] = {
		{DW_EH_PE_absptr, BYTES(1, 0, 0, 0, 0, 0, 0, 2), 0x0200000000000001},
		{DW_EH_PE_uleb128, BYTES(0x81, 1), 0x81},
		{DW_EH_PE_udata2, BYTES(0xff, 0xff), 0xffff},
		{DW_EH_PE_udata4 | DW_EH_PE_textrel, BYTES(1, 0, 0, 0x80), 0x80000101},
		{DW_EH_PE_udata8 | DW_EH_PE_funcrel, BYTES(1, 0, 0, 0, 0, 0, 0, 0), START + 1},
		{DW_EH_PE_sleb128 | DW_EH_PE_datarel, BYTES(0x7f), 0x1ff},
		{DW_EH_PE_sdata2 | DW_EH_PE_pcrel, BYTES(0xfe, 0xff), SECTION + 1},
		{DW_EH_PE_sdata4 | DW_EH_PE_pcrel | DW_EH_PE_indirect, BYTES(0xfd, 0xff, 0xff, 0xff),
		 (uint64_t)2 * SECTION},
		{DW_EH_PE_sdata8, BYTES(0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff), UINT64_MAX},
		{DW_EH_PE_aligned, BYTES(9, 9, 9, 9, 9, 7, 0, 0, 0, 0, 0, 0, 0), 7},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct blob bytes = new_section(arena);
		blob_pad(&bytes, 3);
		blob_add(&bytes, cases[i].bytes.data, cases[i].bytes.size);
		struct cfi_section *section = &table_of(&bytes, false)->section;
		struct reader reader = reader_at(section->bytes, 3, section->encoding);
		section->read_word = read_doubled;
		CHECK_EQUAL(cfi_read_pointer(section, &reader, cases[i].encoding, START), cases[i].value);
		CHECK(!reader.failed && !reader_left(&reader));
	}
}

TEST(augmentations_are_read_in_their_order)
{
	struct blob section = new_section(arena);
	struct fake_cie cie = {.version = 1,
			       .augmentation = "zPLRSB",
			       .instructions = ON_ENTRY,
			       .augmentation_data = BYTES(DW_EH_PE_indirect | DW_EH_PE_sdata4, 1, 2, 3, 4,
							  DW_EH_PE_udata4, DW_EH_PE_udata2)};
	struct fde fde;

	fake_cfi_cie(&section, &cie);
	size_t entry = fake_cfi_begin_fde(&section, &cie);
	BLOB_BYTES(&section, 0, 0x10, 0x20, 0, 4, 9, 9, 9, 9, DW_CFA_def_cfa_offset, 64);
	fake_cfi_end(&section, &cie, entry);
	CHECK(cfi_table_find(arena, table_of(&section, false), START + 0x1f, &fde));
	CHECK_EQUAL(fde.end, START + 0x20);
	CHECK(cfi_row(arena, &fde, START)->signal_frame);
	CHECK_EQUAL(cfi_row(arena, &fde, START)->cfa.offset, 64);
}

TEST(debug_frame_of_each_version_width_and_byte_order)
{
	const uint8_t versions[] = {1, 3, 4};

	for (unsigned form = 0; form < 8 * COUNT_OF(versions); form++) {
		struct blob section = {.arena = arena, .encoding = {.big_endian = form & 1, .word = form & 2 ? 4 : 8}};
		struct fake_cie cie = {
			.debug_frame = true, .wide = form & 4, .version = versions[form / 8], .instructions = ON_ENTRY};
		struct fde fde;
		blob_pad(&section, 4);
		fake_cfi_cie(&section, &cie);
		fake_cfi_fde(&section, &cie, START, 16, BYTES(DW_CFA_def_cfa_offset, 56));
		CHECK(cfi_table_find(arena, table_of(&section, true), START + 15, &fde));
		CHECK_EQUAL(cfi_row(arena, &fde, START)->cfa.offset, 56);
	}
}

TEST(our_own_index_sorts_and_a_broken_or_discarded_entry_costs_only_itself)
{
	struct blob section = new_section(arena);
	struct fake_cie good = {.version = 1, .instructions = ON_ENTRY}, bad = {.version = 9};
	struct fde fde;

	fake_cfi_cie(&section, &good);
	fake_cfi_cie(&section, &bad);
	fake_cfi_fde(&section, &good, 0x3000, 0x10, BYTES(DW_CFA_nop));
	fake_cfi_fde(&section, &bad, 0x2000, 0x10, BYTES(DW_CFA_nop));
	fake_cfi_fde(&section, &good, 0, 0x5000, BYTES(DW_CFA_nop));
	fake_cfi_fde(&section, &good, 0x1000, 0x10, BYTES(DW_CFA_nop));
	struct cfi_table *table = table_of(&section, false);
	CHECK(cfi_table_find(arena, table, 0x3000, &fde) && fde.start == 0x3000);
	CHECK(cfi_table_find(arena, table, 0x100f, &fde) && fde.start == 0x1000);
	CHECK(!cfi_table_find(arena, table, 0x1010, &fde));
	CHECK(!cfi_table_find(arena, table, 0x2000, &fde));
	CHECK(!cfi_table_find(arena, table, 0x10, &fde));
}
