#include "arch/ia64/state.h"
#include "test/support/check.h"
#include "test/support/ia64_encode.h"

#include <inttypes.h>

static const char *where_at(struct arena *arena, struct bytes descriptors, struct ia64_moment moment,
			    enum ia64_saved saved)
{
	static const char *const names[] = {
		[IA64_UNSAVED] = "home", [IA64_IN_GR] = "r",     [IA64_IN_FR] = "f",      [IA64_IN_BR] = "b",
		[IA64_AT_SP] = "sp:",    [IA64_AT_PSP] = "psp:", [IA64_ABOVE_SP] = "sp+", [IA64_NOWHERE] = "nowhere",
	};
	struct ia64_state state;
	const char *fault = ia64_state_at(arena, descriptors, moment, &state);
	struct ia64_place place = state.places[saved];

	if (fault)
		return fault;
	if (place.kind == IA64_UNSAVED || place.kind == IA64_NOWHERE)
		return names[place.kind];
	return arena_printf(arena, "%s%" PRId64, names[place.kind], (int64_t)place.number);
}

/* Where the value is before each of the first slots runs. */
static const char *history(struct arena *arena, struct bytes descriptors, enum ia64_saved saved, uint64_t slots)
{
	const char *text = "";

	for (uint64_t slot = 0; slot < slots; slot++)
		text = arena_printf(arena, "%s%s%s", text, slot ? " " : "",
				    where_at(arena, descriptors, (struct ia64_moment){.slot = slot}, saved));
	return text;
}

#define AT(descriptors, at, saved) where_at(arena, descriptors, (struct ia64_moment){.slot = (at)}, saved)

TEST(a_save_holds_after_its_slot_or_else_after_its_prologue)
{
	struct bytes code = DESCRIPTORS(arena, PROLOGUE(3), WHEN(P7, IA64_RP, 1), WHERE(P3, IA64_RP, IA64_IN_GR, 33),
					WHERE(P3, IA64_PFS, IA64_IN_GR, 34), FIXED_FRAME(0, 48), BODY(2));

	CHECK_TEXT(history(arena, code, IA64_RP, 5), "home home r33 r33 r33");
	CHECK_TEXT(history(arena, code, IA64_PFS, 5), "home home home r34 r34");
	CHECK_TEXT(history(arena, code, IA64_PSP, 3), "home sp+48 sp+48");
}

TEST(a_save_in_an_empty_prologue_holds_at_once)
{
	struct bytes code =
		DESCRIPTORS(arena, PROLOGUE(0), WHEN(P7, IA64_RP, 0), WHERE(P3, IA64_RP, IA64_IN_GR, 0), BODY(1));

	CHECK_TEXT(AT(code, 0, IA64_RP), "r0");
}

TEST(saves_without_a_place_take_the_next_registers_in_the_fixed_order)
{
	struct bytes plain = DESCRIPTORS(arena, PROLOGUE(1), WHEN(P7, IA64_LC, 0), WHEN(P7, IA64_PSP, 0),
					 WHEN(P7, IA64_RP, 0), WHEN(P8, IA64_BSP, 0), BODY(1));
	struct bytes row = DESCRIPTORS(arena, PROLOGUE_GR(1, IA64_BIT(IA64_PR) | IA64_BIT(IA64_PFS), 40),
				       WHEN(P7, IA64_UNAT, 0), BODY(1));

	CHECK_TEXT(AT(plain, 1, IA64_RP), "r32");
	CHECK_TEXT(AT(plain, 1, IA64_PSP), "r33");
	CHECK_TEXT(AT(plain, 1, IA64_LC), "r34");
	CHECK_TEXT(AT(plain, 1, IA64_BSP), "nowhere");
	CHECK_TEXT(AT(row, 1, IA64_PFS), "r40");
	CHECK_TEXT(AT(row, 1, IA64_PR), "r41");
	CHECK_TEXT(AT(row, 1, IA64_UNAT), "r42");
}

TEST(the_spill_area_holds_f_then_b_then_r_from_its_top_and_the_mask_gives_their_times)
{
	static const uint8_t b_r_none_f_r[] = {0xe1, 0x80};
	struct bytes code = DESCRIPTORS(
		arena, PROLOGUE(6), {IA64_FORMAT_P4, IA64_SPILL_MASK, .mask = {b_r_none_f_r, 2}},
		{IA64_FORMAT_P5, IA64_SAVE_AREA, .set = IA64_BIT(IA64_R4) | IA64_BIT(IA64_R4 + 2) | IA64_BIT(IA64_F16)},
		{IA64_FORMAT_P1, IA64_SAVE_AREA, .set = IA64_BIT(IA64_B1 + 1)},
		{IA64_FORMAT_P7, IA64_SPILL_BASE, .place = {IA64_AT_PSP, (uint64_t)-32}}, BODY(1));

	CHECK_TEXT(history(arena, code, IA64_B1 + 1, 2), "home psp:-56");
	CHECK_TEXT(history(arena, code, IA64_R4, 3), "home home psp:-72");
	CHECK_TEXT(history(arena, code, IA64_F16, 5), "home home home home psp:-48");
	CHECK_TEXT(history(arena, code, IA64_R4 + 2, 6), "home home home home home psp:-64");
}

TEST(the_spill_area_ends_with_the_scratch_area_by_default)
{
	struct bytes code =
		DESCRIPTORS(arena, PROLOGUE(1), {IA64_FORMAT_P6, IA64_SAVE_AREA, .set = IA64_BIT(IA64_R4)}, BODY(1));

	CHECK_TEXT(AT(code, 1, IA64_R4), "psp:8");
}

TEST(a_row_of_saves_skips_no_register_and_follows_the_mask)
{
	static const uint8_t b_none_b[] = {0xcc};
	struct bytes code = DESCRIPTORS(arena, PROLOGUE(4), {IA64_FORMAT_P4, IA64_SPILL_MASK, .mask = {b_none_b, 1}},
					{IA64_FORMAT_P2, IA64_SAVE_ROW,
					 .set = IA64_BIT(IA64_B1) | IA64_BIT(IA64_B1 + 4), .place = {IA64_IN_GR, 36}});

	CHECK_TEXT(history(arena, code, IA64_B1, 2), "home r36");
	CHECK_TEXT(history(arena, code, IA64_B1 + 4, 4), "home home home r37");
}

TEST(an_inner_prologue_leaves_the_outer_save_until_its_own_holds)
{
	struct bytes code = DESCRIPTORS(arena, PROLOGUE(1), WHERE(P3, IA64_RP, IA64_IN_GR, 33), BODY(0), PROLOGUE(2),
					WHEN(P7, IA64_RP, 1), WHERE(P8, IA64_RP, IA64_AT_SP, 16), BODY(1));

	CHECK_TEXT(history(arena, code, IA64_RP, 4), "home r33 r33 sp:16");
}

TEST(restoring_sp_ends_the_saves_in_the_frame_but_no_others)
{
	struct bytes code = DESCRIPTORS(arena, PROLOGUE(0), FIXED_FRAME(0, 32), WHERE(P8, IA64_RP, IA64_AT_SP, 16),
					WHERE(P7, IA64_PR, IA64_AT_PSP, 8), WHERE(P3, IA64_PFS, IA64_IN_GR, 33),
					BODY(4), EPILOGUE(2, 0), BODY(1));

	CHECK_TEXT(history(arena, code, IA64_PSP, 5), "sp+32 sp+32 home home home");
	CHECK_TEXT(history(arena, code, IA64_RP, 5), "sp:16 sp:16 home home home");
	CHECK_TEXT(history(arena, code, IA64_PR, 5), "psp:8 psp:8 home home home");
	CHECK_TEXT(history(arena, code, IA64_PFS, 5), "r33 r33 r33 r33 home");
}

TEST(an_epilogue_ends_as_many_prologues_as_it_counts)
{
	for (uint64_t more = 0; more < 4; more++) {
		static const char *const expected[] = {"sp+48 sp+32 sp+32", "sp+48 sp+16 sp+16", "sp+48 home home",
						       "sp+48 home home"};
		struct bytes code = DESCRIPTORS(arena, PROLOGUE(0), FIXED_FRAME(0, 16), PROLOGUE(0), FIXED_FRAME(0, 32),
						PROLOGUE(0), FIXED_FRAME(0, 48), BODY(2), EPILOGUE(1, more), BODY(1));
		CHECK_TEXT(history(arena, code, IA64_PSP, 3), expected[more]);
	}
}

TEST(a_copied_state_brings_back_its_open_prologues)
{
	struct bytes code =
		DESCRIPTORS(arena, PROLOGUE(0), FIXED_FRAME(0, 16), PROLOGUE(0), FIXED_FRAME(0, 32), BODY(1),
			    LABEL_STATE(200), EPILOGUE(0, 1), BODY(1), LABEL_STATE(8), BODY(1), COPY_STATE(200),
			    EPILOGUE(0, 0), BODY(1), BODY(1), COPY_STATE(8), BODY(1), COPY_STATE(9));

	CHECK_TEXT(history(arena, code, IA64_PSP, 5), "sp+32 home sp+32 sp+16 home");
	CHECK_TEXT(AT(code, 5, IA64_PSP), "no state has the label 9");
}

TEST(spills_and_restores_take_effect_in_the_order_of_their_times)
{
	struct bytes code =
		DESCRIPTORS(arena, PROLOGUE(3), MOVE(X1, 0, IA64_RNAT, 1, IA64_AT_SP, 24), WHEN(P8, IA64_RNAT, 0),
			    WHERE(P3, IA64_RNAT, IA64_IN_GR, 19), BODY(4), MOVE(X2, 0, IA64_RNAT, 2, IA64_UNSAVED, 0),
			    MOVE(X2, 0, IA64_RNAT, 0, IA64_IN_FR, 2), MOVE(X2, 0, IA64_RNAT, 1, IA64_IN_BR, 5));

	CHECK_TEXT(history(arena, code, IA64_RNAT, 7), "home r19 sp:24 sp:24 f2 b5 home");
}

TEST(the_later_save_of_the_primary_unat_counts)
{
	struct bytes code =
		DESCRIPTORS(arena, PROLOGUE(3), WHEN(P8, IA64_PRIUNAT, 1), WHERE(P3, IA64_PRIUNAT, IA64_IN_GR, 35),
			    WHEN(P8, IA64_PRIUNAT_IN_MEMORY, 0), WHERE(P8, IA64_PRIUNAT_IN_MEMORY, IA64_AT_SP, 16));

	CHECK_TEXT(history(arena, code, IA64_PRIUNAT, 3), "home sp:16 r35");
}

TEST(a_predicated_save_holds_only_under_its_predicate)
{
	struct bytes code = DESCRIPTORS(arena, BODY(3), MOVE(X3, 2, IA64_RP, 0, IA64_AT_SP, 16),
					MOVE(X4, 63, IA64_RP, 1, IA64_IN_GR, 70));

	CHECK_TEXT(where_at(arena, code, (struct ia64_moment){.slot = 2}, IA64_RP), "home");
	CHECK_TEXT(where_at(arena, code, (struct ia64_moment){.slot = 2, .predicates = 4}, IA64_RP), "sp:16");
	CHECK_TEXT(where_at(arena, code, (struct ia64_moment){.slot = 2, .predicates = UINT64_MAX}, IA64_RP), "r70");
}

TEST(a_call_that_ends_a_region_belongs_to_that_region)
{
	struct bytes code = DESCRIPTORS(arena, PROLOGUE(0), BODY(0), LABEL_STATE(1), PROLOGUE(1),
					WHERE(P3, IA64_RP, IA64_IN_GR, 33), BODY(2), BODY(3), COPY_STATE(1));

	CHECK_TEXT(where_at(arena, code, (struct ia64_moment){.slot = 2, .after = true}, IA64_RP), "r33");
	CHECK_TEXT(AT(code, 3, IA64_RP), "home");
}

TEST(damage_is_named)
{
	CHECK_TEXT(AT(((struct bytes){(const uint8_t *)"\x03\xba", 2}), 0, IA64_RP),
		   "the record 0xba at byte 1 is unknown");
	CHECK_TEXT(AT(((struct bytes){(const uint8_t *)"\x03\xe4", 2}), 0, IA64_RP),
		   "the record 0xe4 at byte 1 is cut off");
	CHECK_TEXT(AT(DESCRIPTORS(arena, BODY(3)), 3, IA64_RP), "the regions end before the instruction");
}

TEST(too_many_prologues_are_refused)
{
	struct bytes zeros = {arena_array(arena, IA64_LIMIT_STATES + 1, uint8_t), IA64_LIMIT_STATES + 1};

	CHECK_CONTAINS(AT(zeros, 0, IA64_RP), "more prologues and labels than the limit of 16384");
}
