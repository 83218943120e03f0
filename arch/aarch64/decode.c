/* The A64 instructions that branch, move the stack or save registers. Of the others, only what they overwrite. */
#include "arch/decoder.h"

enum {
	FP = 29,
	LR,
	SP,
};

/* Number 31 is sp in some fields, and the zero register in others. */
static unsigned or_zero(unsigned number)
{
	return number == SP ? DECODER_ZERO : number;
}

static uint64_t relative(const struct encoded *code, uint32_t word, unsigned high, unsigned low)
{
	return code->address + 4 * (uint64_t)(int64_t)signed_field(word, high, low);
}

static void decode_branch(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		emit_branch(instruction, word >> 31 ? FLOW_CALL : FLOW_JUMP, relative(code, word, 25, 0), false);
	} else if ((word & 0x7e000000) == 0x34000000) { /* cbz, cbnz */
		emit_branch(instruction, FLOW_JUMP, relative(code, word, 23, 5), true);
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		emit_branch(instruction, FLOW_JUMP, relative(code, word, 18, 5), true);
	} else if (word >> 24 == 0x54) { /* b.cond */
		emit_branch(instruction, FLOW_JUMP, relative(code, word, 23, 5), bit_field(word, 3, 1) != 7);
	} else if ((word & 0xfe1f0000) == 0xd61f0000) { /* br, blr and ret, with or without authentication */
		unsigned kind = bit_field(word, 22, 21), through = bit_field(word, 9, 5);
		emit_indirect(instruction,
			      kind == 0   ? FLOW_JUMP
			      : kind == 1 ? FLOW_CALL
					  : FLOW_RETURN,
			      through == SP ? LR : through);
	} else if ((word & 0xffe00000) == 0xd4000000) { /* svc */
		emit_clobber(instruction, 0);
	} else if (word >> 24 == 0xd4) { /* brk, hlt */
		instruction->flow = FLOW_STOP;
	} else if ((word & 0xffe00000) == 0xd5200000) { /* mrs */
		emit_clobber(instruction, or_zero(bit_field(word, 4, 0)));
	}
	if (instruction->flow == FLOW_CALL)
		emit_clobber(instruction, LR);
	instruction->padding = word == 0xd503201f; /* nop */
}

static void decode_wide_move(uint32_t word, struct instruction *instruction)
{
	unsigned to = or_zero(bit_field(word, 4, 0)), shift = 16 * bit_field(word, 22, 21);
	uint64_t bits = (uint64_t)bit_field(word, 20, 5) << shift;

	if (bit_field(word, 30, 29) == 3) /* movk */
		emit_mask(instruction, to, to, ~((uint64_t)0xffff << shift), (int64_t)bits);
	else
		emit_set(instruction, to, DECODER_ZERO, (int64_t)(bit_field(word, 30, 29) ? bits : ~bits));
}

static void decode_immediate(uint32_t word, struct instruction *instruction)
{
	unsigned to = bit_field(word, 4, 0), base = bit_field(word, 9, 5), group = bit_field(word, 25, 23);
	bool wide = word >> 31, sets_flags = group == 4 ? bit_field(word, 30, 29) == 3 : bit_field(word, 29, 29);

	if (group < 2 || group > 4 || sets_flags)
		to = or_zero(to);
	if (group == 2 && wide) { /* add, sub */
		int64_t amount = bit_field(word, 21, 10) << 12 * bit_field(word, 22, 22);
		emit_set(instruction, to, base, bit_field(word, 30, 30) ? -amount : amount);
	} else if (group == 5) {
		decode_wide_move(word, instruction);
	} else {
		emit_clobber(instruction, to);
	}
}

static void decode_register(uint32_t word, struct instruction *instruction)
{
	unsigned to = bit_field(word, 4, 0), base = bit_field(word, 9, 5), other = or_zero(bit_field(word, 20, 16));
	enum effect_kind sum = bit_field(word, 30, 30) ? EFFECT_SUBTRACT : EFFECT_ADD;

	if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
		emit_set(instruction, or_zero(to), other, 0);
	else if ((word & 0xffe0fc1f) == 0xeb20601f) /* cmp, in the form that can name sp */
		emit_compare(instruction, base, other);
	else if ((word & 0xbfe00000) == 0x8b200000) /* add and sub, in that form */
		emit_sum(instruction, sum, to, base, bit_field(word, 12, 10) ? DECODER_OTHER : other);
	else if ((word & 0xbfe0fc00) == 0x8b000000) /* add and sub, without a shift */
		emit_sum(instruction, sum, or_zero(to), or_zero(base), other);
	else if ((word & 0x1fe00000) != 0x1a400000) /* all but ccmp and ccmn */
		emit_clobber(instruction, or_zero(to));
}

/* One register of a load or a store. */
static void move_register(struct instruction *instruction, bool load, bool whole, unsigned number, unsigned base,
			  int64_t offset)
{
	if (whole)
		emit_transfer(instruction, load, register_bit(or_zero(number)), base, offset);
	else if (load)
		emit_clobber(instruction, or_zero(number));
}

static void decode_pair(uint32_t word, struct instruction *instruction)
{
	unsigned base = bit_field(word, 9, 5), width = word >> 30, mode = bit_field(word, 24, 23);
	unsigned first = bit_field(word, 4, 0), second = bit_field(word, 14, 10);
	bool vector = bit_field(word, 26, 26), load = bit_field(word, 22, 22);
	int64_t offset = (int64_t)signed_field(word, 21, 15) * (4 << (vector ? width : width / 2));
	int64_t at = mode == 1 ? 0 : offset;

	if (!vector) {
		emit_set(instruction, DECODER_SCRATCH, base, at);
		move_register(instruction, load, width == 2, first, DECODER_SCRATCH, 0);
		move_register(instruction, load, width == 2, second, DECODER_SCRATCH, 8);
		emit_clobber(instruction, DECODER_SCRATCH);
	}
	if (mode & 1)
		emit_set(instruction, base, base, offset);
}

static void decode_single(uint32_t word, struct instruction *instruction)
{
	unsigned number = bit_field(word, 4, 0), base = bit_field(word, 9, 5), width = word >> 30;
	unsigned operation = bit_field(word, 23, 22), mode = bit_field(word, 11, 10);
	bool scaled = bit_field(word, 24, 24), vector = bit_field(word, 26, 26);
	int64_t offset = scaled ? (int64_t)bit_field(word, 21, 10) << width : signed_field(word, 20, 12);

	if (!scaled && bit_field(word, 21, 21)) { /* with an index, or atomic */
		if (!vector && (mode != 2 || (operation && !(width == 3 && operation == 2))))
			emit_clobber(instruction, or_zero(number));
		return;
	}
	if (!vector && !(width == 3 && operation > 1)) /* not a prefetch */
		move_register(instruction, operation, width == 3, number, base, !scaled && mode == 1 ? 0 : offset);
	if (!scaled && mode & 1)
		emit_set(instruction, base, base, offset);
}

static void decode_memory(uint32_t word, struct instruction *instruction)
{
	unsigned group = bit_field(word, 29, 28);

	if (group == 2)
		decode_pair(word, instruction);
	else if (group == 3)
		decode_single(word, instruction);
	else if ((word & 0xbe800000) == 0x0c800000 || (word & 0xff200400) == 0xd9200400) /* vectors, tags: writeback */
		emit_clobber(instruction, bit_field(word, 9, 5));
	else if (!bit_field(word, 26, 26) && (bit_field(word, 22, 22) || bit_field(word, 29, 24) == 0x18))
		emit_clobber(instruction, or_zero(bit_field(word, 4, 0)));
}

/* fmov, fcvtzs, umov and the like. */
static bool moves_from_vector(uint32_t word)
{
	if ((word & 0x5f20fc00) == 0x1e200000)
		return !bit_field(word, 17, 17) || bit_field(word, 18, 16) == 6;
	return (word & 0xbfe0ec00) == 0x0e002c00;
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	if (code->bytes.size < 4)
		return false;
	uint32_t word = (uint32_t)decode_uint(code->bytes.data, 4, false);
	unsigned group = bit_field(word, 28, 25);

	instruction->size = 4;
	if ((group & 0xe) == 0x8)
		decode_immediate(word, instruction);
	else if ((group & 0xe) == 0xa)
		decode_branch(code, word, instruction);
	else if ((group & 0x5) == 0x4)
		decode_memory(word, instruction);
	else if ((group & 0x7) == 0x5)
		decode_register(word, instruction);
	else if (moves_from_vector(word))
		emit_clobber(instruction, or_zero(bit_field(word, 4, 0)));
	else if ((word & 0xffa0f000) == 0x04205000) /* addvl, addpl: by the length of a scalable vector */
		emit_clobber(instruction, bit_field(word, 4, 0));
	else if (word >> 16 == 0) /* udf */
		instruction->flow = FLOW_STOP;
	return true;
}

const struct decoder decoder_aarch64 = {.decode = decode, .alignment = 4, .call_sizes = {4}, .frame_registers = {FP}};
