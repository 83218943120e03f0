/* DWARF expressions as CFI uses them. */
#include "cfi/expression.h"
#include "test/support/check.h"
#include "test/support/fake_cfi.h"
#include "test/support/fake_core.h"

#include <dwarf.h>

enum {
	DATA = 0x7000,
	RBP = 6
};

static struct expression *run(struct arena *arena, uint16_t machine, uint8_t word, struct bytes code)
{
	struct fake_core *fake = fake_core_new(arena, machine, (struct encoding){.word = word});
	struct registers *registers = arena_new(arena, struct registers);
	struct expression *expression = arena_new(arena, struct expression);

	registers->pc = 0x100b;
	registers_set(registers, RBP, DATA);
	fake_core_thread(fake, 1, 11, registers);
	blob_uint(fake_core_map(fake, DATA, 8, PF_R), 0x1122334455667788, 8);
	*expression = (struct expression){.process = fake_core_open(fake), .registers = registers, .bias = 0x500};
	expression_run(expression, code);
	return expression;
}

#define CHECK_VALUE(want, ...)                                                          \
	do {                                                                            \
		struct expression *done = run(arena, EM_X86_64, 8, BYTES(__VA_ARGS__)); \
		CHECK_EQUAL(expression_pop(done), want);                                \
		CHECK_TEXT(done->failure, NULL);                                        \
	} while (0)
#define CHECK_FAILS(reason, ...) CHECK_CONTAINS(run(arena, EM_X86_64, 8, BYTES(__VA_ARGS__))->failure, reason)

TEST(constants)
{
	CHECK_VALUE(31, DW_OP_lit31);
	CHECK_VALUE(255, DW_OP_const1u, 0xff);
	CHECK_VALUE(-2, DW_OP_const2s, 0xfe, 0xff);
	CHECK_VALUE(0x80000001, DW_OP_const4u, 1, 0, 0, 0x80);
	CHECK_VALUE(-129, DW_OP_consts, 0xff, 0x7e);
	CHECK_VALUE(0x501, DW_OP_addr, 1, 0, 0, 0, 0, 0, 0, 0);
}

TEST(arithmetic_is_signed_where_dwarf_says_so)
{
	CHECK_VALUE(2, DW_OP_lit5, DW_OP_lit3, DW_OP_minus);
	CHECK_VALUE(-3, DW_OP_lit7, DW_OP_neg, DW_OP_lit2, DW_OP_div);
	CHECK_VALUE(1, DW_OP_lit7, DW_OP_lit3, DW_OP_mod);
	CHECK_VALUE(-4, DW_OP_lit8, DW_OP_neg, DW_OP_lit1, DW_OP_shra);
	CHECK_VALUE(INT64_MAX, DW_OP_lit0, DW_OP_not, DW_OP_lit1, DW_OP_shr);
	CHECK_VALUE(0, DW_OP_lit1, DW_OP_const1u, 64, DW_OP_shl);
	CHECK_VALUE(1, DW_OP_lit1, DW_OP_neg, DW_OP_lit0, DW_OP_lt);
	CHECK_VALUE(9, DW_OP_lit3, DW_OP_neg, DW_OP_abs, DW_OP_dup, DW_OP_mul);
	CHECK_VALUE(13, DW_OP_lit6, DW_OP_lit3, DW_OP_xor, DW_OP_lit8, DW_OP_or);
	CHECK_VALUE(INT64_MIN, DW_OP_lit1, DW_OP_const1u, 63, DW_OP_shl, DW_OP_const1s, 0xff, DW_OP_div);
}

TEST(a_32_bit_machine_computes_in_32_bits)
{
	CHECK_EQUAL(expression_pop(run(arena, EM_386, 4, BYTES(DW_OP_lit8, DW_OP_neg, DW_OP_lit1, DW_OP_shra))),
		    0xfffffffc);
	CHECK_EQUAL(expression_pop(run(arena, EM_386, 4, BYTES(DW_OP_breg6, 0, DW_OP_deref))), 0x55667788);
}

TEST(the_stack_and_branches)
{
	CHECK_VALUE(2, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot);
	CHECK_VALUE(3, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2);
	CHECK_VALUE(1, DW_OP_lit1, DW_OP_lit2, DW_OP_swap, DW_OP_over, DW_OP_drop);
	CHECK_VALUE(0, DW_OP_lit9, DW_OP_lit1, DW_OP_minus, DW_OP_dup, DW_OP_bra, 0xfa, 0xff);
	CHECK_VALUE(4, DW_OP_lit4, DW_OP_skip, 1, 0, DW_OP_lit5);
}

TEST(registers_memory_and_the_rule_of_a_plt_stub)
{
	CHECK_VALUE(0x5566, DW_OP_bregx, RBP, 2, DW_OP_deref_size, 2);
	CHECK_VALUE(DATA + 16, DW_OP_breg6, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit11, DW_OP_ge,
		    DW_OP_lit3, DW_OP_shl, DW_OP_plus);
}

TEST(each_failure_has_its_reason)
{
	CHECK_FAILS("more steps than the limit", DW_OP_skip, 0xfd, 0xff);
	CHECK_FAILS("divides by zero", DW_OP_lit1, DW_OP_lit0, DW_OP_mod);
	CHECK_FAILS("register", DW_OP_breg3, 0);
	CHECK_FAILS("0x8 is not mapped", DW_OP_lit8, DW_OP_deref);
	CHECK_FAILS("malformed", DW_OP_plus);
	CHECK_FAILS("malformed", DW_OP_lit0, DW_OP_skip, 0xfc, 0xff);
	CHECK_FAILS("malformed", DW_OP_skip, 0x40, 0);
	CHECK_FAILS("not supported", DW_OP_xderef);
}
