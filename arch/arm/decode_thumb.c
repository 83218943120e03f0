/* The Thumb instructions that branch, move the stack or save registers. Of the others, only what they overwrite. */
#include "arch/arm/decode.h"

static uint64_t relative(const struct encoded *code, int64_t halves)
{
	return (code->address + 4 + 2 * (uint64_t)halves) | 1;
}

static void access_word(const struct encoded *code, bool load, unsigned number, unsigned base, unsigned words,
			struct instruction *instruction)
{
	arm_access(code, instruction,
		   (struct arm_access){.load = load,
				       .whole = true,
				       .before = true,
				       .base = base,
				       .offset = 4 * (int32_t)words,
				       .first = register_bit(number),
				       .size = 4});
}

/* Shifts, sums and moves of the low registers. */
static void decode_low_data(uint32_t half, struct instruction *instruction)
{
	static const uint8_t with_byte[] = {ARM_MOVE, ARM_COMPARE, ARM_ADD, ARM_SUBTRACT};
	enum arm_operation sum = half & 0x200 ? ARM_SUBTRACT : ARM_ADD;
	unsigned to = half & 7, base = bit_field(half, 5, 3), group = half >> 11, function = bit_field(half, 9, 6);

	if (half >> 6 == 0) /* movs */
		arm_with_register(instruction, ARM_MOVE, to, base, base);
	else if (group == 0)
		emit_shift(instruction, to, base, bit_field(half, 10, 6));
	else if (group == 3 && half & 0x400)
		arm_with_immediate(instruction, sum, to, base, bit_field(half, 8, 6));
	else if (group == 3)
		arm_with_register(instruction, sum, to, base, bit_field(half, 8, 6));
	else if (group >= 4 && group < 8)
		arm_with_immediate(instruction, with_byte[group - 4], bit_field(half, 10, 8), bit_field(half, 10, 8),
				   half & 0xff);
	else if (group == 8 && function == 9) /* negs */
		emit_sum(instruction, EFFECT_SUBTRACT, to, DECODER_ZERO, base);
	else if (group != 8 || (function != 8 && function != 10 && function != 11)) /* not tst, cmp or cmn */
		emit_clobber(instruction, to);
}

/* add, cmp, mov, bx and blx, with any register. */
static void decode_high_data(uint32_t half, struct instruction *instruction)
{
	static const uint8_t operations[] = {ARM_ADD, ARM_COMPARE, ARM_MOVE};
	unsigned to = bit_field(half, 7, 7) << 3 | (half & 7), other = bit_field(half, 6, 3),
		 function = bit_field(half, 9, 8);

	if (function == 3)
		arm_exchange(instruction, half & 0x80, other);
	else
		arm_with_register(instruction, operations[function], to, to, other);
}

static void decode_miscellaneous(const struct encoded *code, uint32_t half, struct instruction *instruction)
{
	unsigned function = bit_field(half, 11, 8);

	if (function == 0)
		arm_with_immediate(instruction, half & 0x80 ? ARM_SUBTRACT : ARM_ADD, ARM_SP, ARM_SP,
				   4 * (half & 0x7f));
	else if ((function & 5) == 1) /* cbz, cbnz */
		emit_branch(instruction, FLOW_JUMP, relative(code, bit_field(half, 9, 9) << 5 | bit_field(half, 7, 3)),
			    true);
	else if (function / 2 == 2) /* push, as stmdb sp! */
		arm_multiple(code, 0x092d0000 | (half & 0xff) | (function & 1) << ARM_LR, instruction);
	else if (function / 2 == 6) /* pop, as ldmia sp! */
		arm_multiple(code, 0x08bd0000 | (half & 0xff) | (function & 1) << ARM_PC, instruction);
	else if (function == 2 || function == 10) /* extensions and reversals */
		emit_clobber(instruction, half & 7);
	else if (function == 14) /* bkpt */
		instruction->flow = FLOW_STOP;
	instruction->padding = half == 0xbf00;
}

static void decode_narrow(const struct encoded *code, uint32_t half, struct instruction *instruction)
{
	unsigned group = half >> 12, high = bit_field(half, 10, 8), condition = bit_field(half, 11, 8);
	bool load = half & 0x800;

	if (half < 0x4400)
		decode_low_data(half, instruction);
	else if (half < 0x4800)
		decode_high_data(half, instruction);
	else if (group == 4 || group == 9)
		access_word(code, load, high, group == 4 ? ARM_PC : ARM_SP, half & 0xff, instruction);
	else if (group == 6)
		access_word(code, load, half & 7, bit_field(half, 5, 3), bit_field(half, 10, 6), instruction);
	else if (group <= 8) /* the other loads and stores */
		instruction->clobbers = load || half >> 9 == 0x2b ? register_bit(half & 7) : 0;
	else if (group == 10) /* adr, and add to sp */
		emit_set(instruction, high, load ? ARM_SP : DECODER_OTHER, 4 * (int64_t)(half & 0xff));
	else if (group == 11)
		decode_miscellaneous(code, half, instruction);
	else if (group == 12) /* ldm, stm */
		instruction->clobbers = register_bit(high) | (load ? half & 0xff : 0);
	else if (group == 14)
		emit_branch(instruction, FLOW_JUMP, relative(code, signed_field(half, 10, 0)), false);
	else if (condition < ARM_ALWAYS)
		emit_branch(instruction, FLOW_JUMP, relative(code, signed_field(half, 7, 0)), true);
	else if (condition == ARM_ALWAYS) /* udf */
		instruction->flow = FLOW_STOP;
	else /* svc */
		emit_clobber(instruction, 0);
}

static void decode_wide_branch(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	uint32_t sign = bit_field(word, 26, 26), j1 = bit_field(word, 13, 13), j2 = bit_field(word, 11, 11);
	uint32_t low = word & 0x7ff;
	uint64_t far = relative(code, sign_extend(sign << 23 | (j1 ^ sign ^ 1) << 22 | (j2 ^ sign ^ 1) << 21 |
							  bit_field(word, 25, 16) << 11 | low,
						  24));

	if (word & 0x1000) /* b, bl */
		emit_branch(instruction, word & 0x4000 ? FLOW_CALL : FLOW_JUMP, far, false);
	else if (word & 0x4000) /* blx */
		emit_branch(instruction, FLOW_CALL, far & ~(uint64_t)3, false);
	else if (bit_field(word, 25, 22) < ARM_ALWAYS)
		emit_branch(instruction, FLOW_JUMP,
			    relative(code,
				     sign_extend(sign << 19 | j2 << 18 | j1 << 17 | bit_field(word, 21, 16) << 11 | low,
						 20)),
			    true);
	else if ((word & 0xfff0f000) == 0xf7f0a000) /* udf */
		instruction->flow = FLOW_STOP;
	instruction->padding = word == 0xf3af8000;
}

static enum arm_operation operation_of(uint32_t word)
{
	bool no_result = bit_field(word, 11, 8) == ARM_PC, no_base = bit_field(word, 19, 16) == ARM_PC;

	switch (bit_field(word, 24, 21)) {
	case 0:
		return no_result ? ARM_TEST : ARM_AND;
	case 1:
		return ARM_CLEAR;
	case 2:
		return no_base ? ARM_MOVE : ARM_OTHER;
	case 3:
		return no_base ? ARM_MOVE_NOT : ARM_OTHER;
	case 8:
		return no_result ? ARM_TEST : ARM_ADD;
	case 13:
		return no_result ? ARM_COMPARE : ARM_SUBTRACT;
	default:
		return no_result ? ARM_TEST : ARM_OTHER;
	}
}

/* A byte that is repeated or rotated. */
static uint32_t expand(uint32_t bits)
{
	static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};

	return bits < 0x400 ? (bits & 0xff) * patterns[bits >> 8] : (0x80 | (bits & 0x7f)) << (32 - (bits >> 7));
}

static void decode_wide_immediate(uint32_t word, struct instruction *instruction)
{
	unsigned to = bit_field(word, 11, 8), base = bit_field(word, 19, 16), function = bit_field(word, 24, 20);
	uint32_t bits = bit_field(word, 26, 26) << 11 | bit_field(word, 14, 12) << 8 | (word & 0xff);

	if (!bit_field(word, 25, 25))
		arm_with_immediate(instruction, operation_of(word), to, base, expand(bits));
	else if (function == 0 || function == 10) /* addw, subw */
		arm_with_immediate(instruction, function ? ARM_SUBTRACT : ARM_ADD, to, base, bits);
	else if (function == 4 || function == 12) /* movw, movt */
		arm_move_half(instruction, to, function == 12, base << 12 | bits);
	else
		emit_clobber(instruction, to);
}

/* ldrd, strd, the exclusive accesses, tbb and tbh. */
static void decode_dual(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	int32_t distance = 4 * (int32_t)(word & 0xff);
	struct arm_access access = {
		.load = bit_field(word, 20, 20),
		.whole = true,
		.before = bit_field(word, 24, 24),
		.update = bit_field(word, 21, 21),
		.base = bit_field(word, 19, 16),
		.offset = bit_field(word, 23, 23) ? distance : -distance,
		.first = register_bit(bit_field(word, 15, 12)),
		.second = register_bit(bit_field(word, 11, 8)),
		.size = 8,
	};

	if (access.before || access.update) {
		arm_access(code, instruction, access);
	} else if ((word & 0xfff0ffe0) == 0xe8d0f000) {
		emit_indirect(instruction, FLOW_JUMP, DECODER_OTHER);
		instruction->table_entry_size = access.base != ARM_PC ? 0 : word & 0x10 ? 2 : 1;
	} else if (access.load) {
		instruction->clobbers = access.first;
	}
}

static void decode_wide_access(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned number = bit_field(word, 15, 12), width = bit_field(word, 22, 21);
	struct arm_access access = {
		.load = bit_field(word, 20, 20),
		.whole = width == 2,
		.before = true,
		.base = bit_field(word, 19, 16),
		.offset = (int32_t)(word & 0xfff),
		.first = register_bit(number),
		.size = (uint8_t)(1 << width),
	};
	bool long_offset = bit_field(word, 23, 23);

	if (!access.load && bit_field(word, 24, 24)) { /* vld1 and the like */
		instruction->clobbers = (word & 15) != ARM_PC ? register_bit(access.base) : 0;
		return;
	}
	if (number == ARM_PC && !access.whole) /* a prefetch */
		return;
	if (access.base == ARM_PC) {
		access.offset = long_offset ? access.offset : -access.offset;
	} else if (!long_offset && word & 0x800) {
		access.before = word & 0x400;
		access.update = word & 0x100;
		access.offset = word & 0x200 ? (int32_t)(word & 0xff) : -(int32_t)(word & 0xff);
	} else if (!long_offset) {
		access.base = DECODER_OTHER;
	}
	arm_access(code, instruction, access);
}

static void decode_wide(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned group = bit_field(word, 28, 25), to = bit_field(word, 11, 8);

	if (group == 4 && !bit_field(word, 22, 22))
		arm_multiple(code, word, instruction);
	else if (group == 4)
		decode_dual(code, word, instruction);
	else if (group == 5)
		arm_with_register(instruction, operation_of(word), to, bit_field(word, 19, 16),
				  word & 0x70f0 ? DECODER_OTHER : word & 15);
	else if ((group & 6) == 6)
		arm_coprocessor(code, word, instruction);
	else if (group < 12 && word & 0x8000)
		decode_wide_branch(code, word, instruction);
	else if (group < 12)
		decode_wide_immediate(word, instruction);
	else if (group == 12)
		decode_wide_access(code, word, instruction);
	else /* the rest of the arithmetic; long multiplications have two results */
		instruction->clobbers =
			register_bit(to) | (bit_field(word, 24, 23) == 3 ? register_bit(bit_field(word, 15, 12)) : 0);
}

bool arm_decode_thumb(const struct encoded *code, struct instruction *instruction)
{
	struct reader reader = reader_of(code->bytes, (struct encoding){0});
	uint32_t half = reader_u16(&reader);

	if (half < 0xe800)
		decode_narrow(code, half, instruction);
	else
		decode_wide(code, half << 16 | reader_u16(&reader), instruction);
	instruction->size = (uint8_t)reader.offset;
	return !reader.failed;
}
