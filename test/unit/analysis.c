/* Code analysis on short pieces of code in anonymous memory, where no symbol gives any bounds. */
#include "test/support/check.h"
#include "test/support/fake_core.h"
#include "unwind/code.h"

enum {
	TEXT = 0x10000,
	TEXT_SIZE = 0x1000,
	RAX = 0,
	RBX = 3,
	RBP = 6,
	RSP = 7,
	R10 = 10,
	R11 = 11,
	RIP = 16,
};

struct piece {
	struct code *code;
	unsigned return_column;
	bool thumb;
};

static struct piece load(struct arena *arena, uint16_t machine, struct encoding encoding, const char *bytes,
			 size_t size)
{
	struct fake_core *fake = fake_core_new(arena, machine, encoding);

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	blob_add(fake_core_map(fake, TEXT, TEXT_SIZE, PF_R | PF_X), bytes, size);
	struct process *process = fake_core_open(fake);
	CHECK(process);
	return (struct piece){code_open(process), process->machine->return_column, machine == EM_ARM};
}

#define LOAD(machine, word, big_endian, bytes) \
	load(arena, machine, (struct encoding){big_endian, word}, bytes, sizeof bytes - 1)
#define X86_64(bytes) LOAD(EM_X86_64, 8, false, bytes)

static const struct row *row_of(struct piece piece, unsigned offset, bool interrupted)
{
	return code_row(piece.code, &(struct registers){.pc = TEXT + offset,
							.interrupted = interrupted,
							.alternate_mode = piece.thumb,
							.known = {{UINT64_MAX}}});
}

#define AT(piece, offset) row_of(piece, offset, true)
#define RETURNING_TO(piece, offset) row_of(piece, offset, false)

static bool has_cfa(const struct row *row, unsigned base, int64_t offset)
{
	return row && row->cfa.kind == RULE_REGISTER && row->cfa.base == base && row->cfa.offset == offset;
}

static bool is_saved(const struct row *row, unsigned column, int64_t offset)
{
	const struct rule *rule = row_rule(row, column);

	return rule && rule->kind == RULE_AT_CFA && rule->offset == offset;
}

TEST(a_shrink_wrapped_frame_exists_only_between_its_prologue_and_each_epilogue)
{
	struct piece piece = X86_64("\x85\xff"         /*  0 test %edi, %edi */
				    "\x74\x12"         /*  2 je 22 */
				    "\x53"             /*  4 push %rbx */
				    "\x48\x83\xec\x10" /*  5 sub $16, %rsp */
				    "\xff\xd6"         /*  9 call *%rsi */
				    "\x48\x83\xc4\x10" /* 11 add $16, %rsp */
				    "\x5b"             /* 15 pop %rbx */
				    "\xff\xe0"         /* 16 jmp *%rax */
				    "\x0f\x1f\x40\x00" /* 18 nop */
				    "\xc3");           /* 22 ret */
	static const struct {
		unsigned offset, cfa;
	} expected[] = {{0, 8}, {4, 8}, {5, 16}, {9, 32}, {11, 32}, {15, 16}, {16, 8}, {22, 8}};

	for (size_t i = 0; i < COUNT_OF(expected); i++) {
		const struct row *row = AT(piece, expected[i].offset);
		CHECK(has_cfa(row, RSP, expected[i].cfa) && is_saved(row, RIP, -8));
		CHECK_EQUAL(is_saved(row, RBX, -16), expected[i].cfa > 8);
	}
	CHECK(has_cfa(RETURNING_TO(piece, 11), RSP, 32));
}

TEST(alloca_leaves_only_the_frame_pointer)
{
	struct piece piece = X86_64("\x55"         /* 0 push %rbp */
				    "\x48\x89\xe5" /* 1 mov %rsp, %rbp */
				    "\x48\x29\xfc" /* 4 sub %rdi, %rsp */
				    "\xff\xd6"     /* 7 call *%rsi */
				    "\xc9"         /* 9 leave */
				    "\xc3");

	CHECK(has_cfa(RETURNING_TO(piece, 9), RBP, 16) && is_saved(RETURNING_TO(piece, 9), RBP, -16));
	CHECK(has_cfa(AT(piece, 10), RSP, 8) && !row_rule(AT(piece, 10), RBP));
}

TEST(a_realigned_frame_keeps_its_cfa_in_a_register_and_then_in_a_slot)
{
	struct piece piece = X86_64("\x4c\x8d\x54\x24\x08" /*  0 lea 8(%rsp), %r10 */
				    "\x48\x83\xe4\xc0"     /*  5 and $-64, %rsp */
				    "\x41\xff\x72\xf8"     /*  9 push -8(%r10) */
				    "\x55"                 /* 13 push %rbp */
				    "\x48\x89\xe5"         /* 14 mov %rsp, %rbp */
				    "\x41\x52"             /* 17 push %r10 */
				    "\x48\x29\xfc"         /* 19 sub %rdi, %rsp */
				    "\xff\xd6"             /* 22 call *%rsi */
				    "\x4c\x8b\x55\xf8"     /* 24 mov -8(%rbp), %r10 */
				    "\xc9"                 /* 28 leave */
				    "\x49\x8d\x62\xf8"     /* 29 lea -8(%r10), %rsp */
				    "\xc3");
	const struct row *row = RETURNING_TO(piece, 24);

	CHECK(has_cfa(AT(piece, 13), R10, 0) && has_cfa(AT(piece, 29), R10, 0));
	CHECK(row && row->cfa.kind == RULE_AT_REGISTER && row->cfa.base == RBP && row->cfa.offset == -8 &&
	      !row->cfa.addend);
	const struct rule *saved = row_rule(row, RBP);
	CHECK(is_saved(row, RIP, -8) && saved->kind == RULE_AT_REGISTER && saved->base == RBP && !saved->offset);
}

TEST(apx_pushes_pairs_and_its_new_registers_are_not_the_old_ones)
{
	struct piece piece = X86_64("\x62\xf4\x64\x18\xff\xf5"     /*  0 push2 %rbp, %rbx */
				    "\xd5\x09\x54"                 /*  6 pushp %r12 */
				    "\xd5\x18\x83\xec\x08"         /*  9 sub $8, %r20 */
				    "\x62\xf4\xfc\x0c\x83\xec\x10" /* 14 {nf} sub $16, %rsp */
				    "\x62\xf4\xdc\x10\x01\xc1"     /* 21 add %rax, %rcx, %r20 */
				    "\xff\xd6"                     /* 27 call *%rsi */
				    "\x48\x83\xc4\x10"             /* 29 add $16, %rsp */
				    "\xd5\x09\x5c"                 /* 33 popp %r12 */
				    "\x62\xf4\x54\x18\x8f\xc3"     /* 36 pop2 %rbx, %rbp */
				    "\xc3");                       /* 42 ret */
	const struct row *row = RETURNING_TO(piece, 29);

	CHECK(has_cfa(row, RSP, 48));
	CHECK(is_saved(row, RBX, -16));
	CHECK(is_saved(row, RBP, -24));
	CHECK(has_cfa(AT(piece, 42), RSP, 8));
}

TEST(a_loop_of_stack_probes_ends_at_its_limit)
{
	struct piece piece = X86_64("\x4c\x8d\x9c\x24\x00\x00\xff\xff" /*  0 lea -0x10000(%rsp), %r11 */
				    "\x48\x81\xec\x00\x10\x00\x00"     /*  8 sub $0x1000, %rsp */
				    "\x48\x83\x0c\x24\x00"             /* 15 orq $0, (%rsp) */
				    "\x4c\x39\xdc"                     /* 20 cmp %r11, %rsp */
				    "\x75\xef"                         /* 23 jne 8 */
				    "\x50"                             /* 25 push %rax */
				    "\xff\xd6"                         /* 26 call *%rsi */
				    "\x0f\x0b");

	CHECK(has_cfa(AT(piece, 15), R11, 0x10008));
	CHECK(has_cfa(RETURNING_TO(piece, 28), RSP, 0x10010));
}

TEST(a_case_of_a_switch_has_the_frame_of_the_jump)
{
	struct piece piece = X86_64("\x48\x83\xec\x28" /*  0 sub $40, %rsp */
				    "\xff\x24\xf8"     /*  4 jmp *(%rax,%rdi,8) */
				    "\xff\xd6"         /*  7 call *%rsi */
				    "\x0f\x0b"         /*  9 ud2 */
				    "\x48\x83\xc4\x28" /* 11 add $40, %rsp */
				    "\xc3");

	CHECK(has_cfa(RETURNING_TO(piece, 9), RSP, 48) && has_cfa(AT(piece, 11), RSP, 48));
}

TEST(a_cold_part_that_never_returns_has_the_frame_of_the_function_that_jumps_to_it)
{
	struct piece piece = X86_64("\x8b\x07"         /*  0 mov (%rdi), %eax */
				    "\x0f\x0b"         /*  2 ud2 */
				    "\x48\x83\xec\x18" /*  4 sub $24, %rsp */
				    "\x78\xf6"         /*  8 js 0 */
				    "\x48\x83\xc4\x18" /* 10 add $24, %rsp */
				    "\xc3");

	CHECK(has_cfa(AT(piece, 0), RSP, 32));
}

TEST(a_call_does_not_return_into_code_with_another_frame)
{
	struct piece piece = X86_64("\x74\x06"     /* 0 je 8 */
				    "\x53"         /* 2 push %rbx */
				    "\xff\xd6"     /* 3 call *%rsi, which does not return */
				    "\x0f\x1f\x00" /* 5 nop */
				    "\x31\xc0"     /* 8 xor %eax, %eax */
				    "\xc3");

	CHECK(has_cfa(RETURNING_TO(piece, 5), RSP, 16) && has_cfa(AT(piece, 8), RSP, 8));
}

TEST(bytes_that_are_no_instruction_have_the_frame_of_the_code_before_them)
{
	CHECK(has_cfa(AT(X86_64("\x53\xff\xd6\x06"), 3), RSP, 16)); /* push %rbx; call *%rsi; (bad) */
}

TEST(code_without_a_visible_entry_is_run_forward_to_its_return)
{
	struct piece piece = X86_64("\xff\xd6"         /* 0 call *%rsi */
				    "\x48\x83\xc4\x10" /* 2 add $16, %rsp */
				    "\x5b"             /* 6 pop %rbx */
				    "\xc3");
	const struct row *row = RETURNING_TO(piece, 2);

	CHECK(has_cfa(row, RSP, 32) && is_saved(row, RIP, -8) && is_saved(row, RBX, -16));
}

TEST(code_that_shows_nothing_of_its_frame_is_declined)
{
	CHECK(!RETURNING_TO(X86_64("\x48\x89\xfc\xff\xd6\xeb\xfc"), 5)); /* mov %rdi, %rsp; 1: call *%rsi; jmp 1b */
	CHECK(!RETURNING_TO(X86_64("\xff\xd6\x31\xc0\xc3"), 2));         /* call *%rsi; and then the next function */
	CHECK(!AT(X86_64("\x06"), 0));
}

TEST(an_i386_callee_that_returns_a_structure_takes_a_word_off_the_stack)
{
	struct piece piece = LOAD(EM_386, 4, false,
				  "\x83\xec\x18" /*  0 sub $24, %esp */
				  "\x50"         /*  3 push %eax */
				  "\xff\xd6"     /*  4 call *%esi, which ends with ret $4 */
				  "\x50"         /*  6 push %eax */
				  "\xff\xd7"     /*  7 call *%edi */
				  "\x83\xc4\x1c" /*  9 add $28, %esp */
				  "\xc3");

	CHECK(has_cfa(RETURNING_TO(piece, 6), 4, 32) && has_cfa(AT(piece, 6), 4, 28) &&
	      has_cfa(RETURNING_TO(piece, 9), 4, 32));
}

TEST(ebp_is_no_frame_pointer_behind_sysenter)
{
	/* push %ebp; mov %esp, %ebp; sysenter; pop %ebp; ret */
	CHECK(has_cfa(AT(LOAD(EM_386, 4, false, "\x55\x89\xe5\x0f\x34\x5d\xc3"), 5), 4, 8));
}

TEST(a_signed_return_address_stays_in_the_link_register_until_it_is_saved)
{
	struct piece piece = LOAD(EM_AARCH64, 8, false,
				  "\x3f\x23\x03\xd5"   /*  0 paciasp */
				  "\xfd\x7b\xbe\xa9"   /*  4 stp x29, x30, [sp, #-32]! */
				  "\x20\x00\x3f\xd6"   /*  8 blr x1 */
				  "\xfd\x7b\xc2\xa8"   /* 12 ldp x29, x30, [sp], #32 */
				  "\xff\x0b\x5f\xd6"); /* 16 retaa */

	CHECK(has_cfa(AT(piece, 4), 31, 0) && !row_rule(AT(piece, 4), piece.return_column));
	CHECK(has_cfa(RETURNING_TO(piece, 12), 31, 32) && is_saved(RETURNING_TO(piece, 12), piece.return_column, -24));
	CHECK(has_cfa(AT(piece, 16), 31, 0) && !row_rule(AT(piece, 16), piece.return_column));
}

TEST(a_function_can_begin_right_behind_a_call_of_one_that_sometimes_returns)
{
	struct piece piece = LOAD(EM_AARCH64, 8, false,
				  "\x40\x00\x00\xb5"   /*  0 cbnz x0, 8 */
				  "\xc0\x03\x5f\xd6"   /*  4 ret */
				  "\x00\x00\x20\xd4"   /*  8 brk #0 */
				  "\xfd\x7b\xbe\xa9"   /* 12 stp x29, x30, [sp, #-32]! */
				  "\xfc\xff\xff\x97"   /* 16 bl 0 */
				  "\xfd\x7b\xbf\xa9"   /* 20 stp x29, x30, [sp, #-16]! */
				  "\x20\x00\x3f\xd6"   /* 24 blr x1 */
				  "\x00\x00\x20\xd4"); /* 28 brk #0 */

	CHECK(has_cfa(RETURNING_TO(piece, 20), 31, 32) && has_cfa(RETURNING_TO(piece, 28), 31, 16));
}

TEST(a_conditional_thumb_epilogue_leaves_the_frame_for_the_code_behind_it)
{
	struct piece piece = LOAD(EM_ARM, 4, false,
				  "\x10\xb5"   /*  0 push {r4, lr} */
				  "\x82\xb0"   /*  2 sub sp, #8 */
				  "\x04\xbf"   /*  4 itt eq */
				  "\x02\xb0"   /*  6 addeq sp, #8 */
				  "\x10\xbd"   /*  8 popeq {r4, pc} */
				  "\x88\x47"   /* 10 blx r1 */
				  "\xff\xde"); /* 12 udf */

	CHECK(has_cfa(RETURNING_TO(piece, 12), 13, 16) && is_saved(RETURNING_TO(piece, 12), piece.return_column, -4));
}

TEST(a_thumb_jump_table_is_not_taken_for_code)
{
	struct piece piece = LOAD(EM_ARM, 4, false,
				  "\x80\xb5"         /*  0 push {r7, lr} */
				  "\x00\xaf"         /*  2 add r7, sp, #0 */
				  "\x85\x44"         /*  4 add sp, r0 */
				  "\x10\x47"         /*  6 bx r2 */
				  "\x07\x00\x00\x00" /*  8 .word 14 - 8 + 1, or movs r7, r0 */
				  "\x00\xbf"         /* 12 nop */
				  "\x88\x47"         /* 14 blx r1 */
				  "\xff\xde");       /* 16 udf */

	CHECK(has_cfa(RETURNING_TO(piece, 16), 7, 8));
}

TEST(riscv_millicode_builds_its_callers_frame)
{
	struct piece piece = LOAD(EM_RISCV, 8, false,
				  "\xef\x02\x80\x00" /*  0 jal t0, 8 */
				  "\x82\x95"         /*  4 jalr a1 */
				  "\x02\x90"         /*  6 ebreak */
				  "\x41\x11"         /*  8 addi sp, sp, -16 */
				  "\x06\xe4"         /* 10 sd ra, 8(sp) */
				  "\x82\x82");       /* 12 jr t0 */

	CHECK(has_cfa(RETURNING_TO(piece, 6), 2, 16) && is_saved(RETURNING_TO(piece, 6), piece.return_column, -8));
}

TEST(s390_saves_in_its_callers_frame_and_in_floating_point_registers)
{
	struct piece piece = LOAD(EM_S390, 8, true,
				  "\xeb\xef\xf0\x70\x00\x24" /*  0 stmg %r14, %r15, 112(%r15) */
				  "\xb3\xc1\x00\x2b"         /*  6 ldgr %f2, %r11 */
				  "\xa7\xfb\xff\x60"         /* 10 aghi %r15, -160 */
				  "\xa7\xb9\x00\x00"         /* 14 lghi %r11, 0 */
				  "\x0d\xe1"                 /* 18 basr %r14, %r1 */
				  "\xeb\xef\xf1\x10\x00\x04" /* 20 lmg %r14, %r15, 272(%r15) */
				  "\x07\xfe");               /* 26 br %r14 */
	const struct row *row = AT(piece, 18);

	CHECK(has_cfa(row, 15, 320) && is_saved(row, piece.return_column, -48));
	CHECK(row_rule(row, 11)->kind == RULE_REGISTER && row_rule(row, 11)->base == 17);
	CHECK(has_cfa(AT(piece, 26), 15, 160));
}

TEST(calls_are_found_behind_return_addresses_and_followed_through_jumps)
{
	struct piece piece = X86_64("\xe8\x04\x00\x00\x00" /*  0 call 9 */
				    "\xff\x50\x08"         /*  5 call *8(%rax) */
				    "\xc3"                 /*  8 ret */
				    "\xeb\x02"             /*  9 jmp 13 */
				    "\xff\xe0"             /* 11 jmp *%rax */
				    "\xff\xd6"             /* 13 call *%rsi */
				    "\xc3");
	struct call_site call;

	CHECK(code_call_before(piece.code, TEXT + 5, false, &call) && call.address == TEXT && call.target == TEXT + 9);
	CHECK(code_call_before(piece.code, TEXT + 8, false, &call) && call.indirect && !call.target);
	CHECK(!code_call_before(piece.code, TEXT + 9, false, &call));
	/* The second address is that by which a return address is looked up. */
	CHECK_EQUAL(code_reaches(piece.code, TEXT + 9, false, TEXT + 13), REACH_YES);
	CHECK_EQUAL(code_reaches(piece.code, TEXT + 9, false, TEXT + 14), REACH_YES);
	CHECK_EQUAL(code_reaches(piece.code, TEXT + 9, false, TEXT + 5), REACH_NO);
	CHECK_EQUAL(code_reaches(piece.code, TEXT + 11, false, TEXT + 5), REACH_UNKNOWN);
	CHECK_EQUAL(code_kind_at(piece.code, TEXT + 5, false), CODE_INDIRECT_CALL);
	CHECK_EQUAL(code_kind_at(piece.code, TEXT + 8, false), CODE_RETURN);
}

TEST(an_x86_instruction_is_described_with_the_memory_that_it_touches)
{
	struct piece piece = X86_64("\x89\x4c\x98\x08\x53");
	struct registers registers = {.pc = TEXT};
	struct instruction_details details;

	registers_set(&registers, RAX, 0x1000);
	registers_set(&registers, RBX, 3);
	registers_set(&registers, RSP, 0x8000);
	CHECK(code_describe(piece.code, &registers, &details) && details.writes && !details.reads &&
	      details.address_known);
	CHECK_EQUAL(details.address, 0x1014);
	CHECK_CONTAINS(details.text, "(%rax,%rbx,4)");
	registers.pc = TEXT + 4;
	CHECK(code_describe(piece.code, &registers, &details) && details.writes);
	CHECK_EQUAL(details.address, 0x7ff8);
}
