/* The RV64 instructions that branch, move the stack or save registers, compressed ones included. Of the others, only
 * what they overwrite. */
#include "arch/decoder.h"

enum {
	RA = 1,
	SP = 2,
	T0 = 5, /* the second link register, for millicode */
	S0 = 8,
	A0 = 10,
};

enum opcode {
	LOAD = 0x03,
	OP_IMMEDIATE = 0x13,
	AUIPC = 0x17,
	OP_IMMEDIATE_32 = 0x1b,
	STORE = 0x23,
	ATOMIC = 0x2f,
	OP = 0x33,
	LUI = 0x37,
	OP_32 = 0x3b,
	OP_FLOAT = 0x53,
	BRANCH = 0x63,
	JALR = 0x67,
	JAL = 0x6f,
	SYSTEM = 0x73,
};

static unsigned register_at(uint32_t word, unsigned low)
{
	return bit_field(word, low + 4, low) ? bit_field(word, low + 4, low) : DECODER_ZERO;
}

/* Bits `high` to `low` of the word, moved to `place`: immediates lie scattered. */
static uint32_t piece(uint32_t word, unsigned high, unsigned low, unsigned place)
{
	return bit_field(word, high, low) << place;
}

static uint32_t branch_distance(uint32_t word)
{
	return piece(word, 31, 31, 12) | piece(word, 7, 7, 11) | piece(word, 30, 25, 5) | piece(word, 11, 8, 1);
}

static uint32_t jump_distance(uint32_t word)
{
	return piece(word, 31, 31, 20) | piece(word, 19, 12, 12) | piece(word, 20, 20, 11) | piece(word, 30, 21, 1);
}

static uint64_t relative(const struct encoded *code, uint32_t distance, unsigned bits)
{
	return code->address + (uint64_t)sign_extend(distance, bits);
}

static enum flow link_through(unsigned link, struct instruction *instruction)
{
	emit_clobber(instruction, link);
	return link == RA || link == T0 ? FLOW_CALL : FLOW_JUMP;
}

static void jump_to_register(unsigned link, unsigned base, struct instruction *instruction)
{
	bool returns = link == DECODER_ZERO && (base == RA || base == T0);

	emit_indirect(instruction, returns ? FLOW_RETURN : link_through(link, instruction), base);
}

/* auipc and jalr together are one call or jump to a fixed address. */
static void decode_auipc(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	uint32_t next = code->bytes.size >= 8 ? (uint32_t)decode_uint(code->bytes.data + 4, 4, false) : 0;

	emit_clobber(instruction, register_at(word, 7));
	if ((next & 0x707f) != JALR || register_at(next, 15) != register_at(word, 7))
		return;
	instruction->size = 8;
	emit_branch(instruction, link_through(register_at(next, 7), instruction),
		    relative(code, word & 0xfffff000, 32) + (uint64_t)(int64_t)signed_field(next, 31, 20), false);
}

static void decode_arithmetic(uint32_t word, struct instruction *instruction)
{
	unsigned to = register_at(word, 7), base = register_at(word, 15), function = bit_field(word, 14, 12);
	unsigned opcode = word & 0x7f;
	int32_t immediate = signed_field(word, 31, 20);

	if ((opcode == OP_IMMEDIATE || opcode == OP_IMMEDIATE_32) && function == 0)
		emit_set(instruction, to, base, immediate);
	else if (opcode == OP_IMMEDIATE && function == 1 && word >> 26 == 0)
		emit_shift(instruction, to, base, (unsigned)immediate);
	else if (opcode == OP_IMMEDIATE && function == 7)
		emit_mask(instruction, to, base, (uint64_t)(int64_t)immediate, 0);
	else if ((word & 0xbe00707f) == OP)
		emit_sum(instruction, word >> 30 ? EFFECT_SUBTRACT : EFFECT_ADD, to, base, register_at(word, 20));
	else
		emit_clobber(instruction, to);
	instruction->padding = word == OP_IMMEDIATE;
}

static void decode_full(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned to = register_at(word, 7), base = register_at(word, 15), other = register_at(word, 20);
	bool doubleword = bit_field(word, 14, 12) == 3;

	switch (word & 0x7f) {
	case LOAD:
		emit_transfer(instruction, true, register_bit(to), doubleword ? base : DECODER_OTHER,
			      signed_field(word, 31, 20));
		break;
	case STORE:
		if (doubleword)
			emit_transfer(instruction, false, register_bit(other), base,
				      sign_extend(piece(word, 31, 25, 5) | piece(word, 11, 7, 0), 12));
		break;
	case LUI:
		emit_set(instruction, to, DECODER_ZERO, (int32_t)(word & 0xfffff000));
		break;
	case AUIPC:
		decode_auipc(code, word, instruction);
		break;
	case BRANCH:
		emit_compare(instruction, base, other);
		emit_branch(instruction, FLOW_JUMP, relative(code, branch_distance(word), 13), true);
		break;
	case JAL:
		emit_branch(instruction, link_through(to, instruction), relative(code, jump_distance(word), 21), false);
		break;
	case JALR:
		jump_to_register(to, base, instruction);
		break;
	case SYSTEM:
		if (word == 0x00100073 || word == 0xc0001073) /* ebreak, unimp */
			instruction->flow = FLOW_STOP;
		emit_clobber(instruction, word == SYSTEM ? A0 : to);
		break;
	case OP_FLOAT: /* comparisons, and conversions and moves to integers */
		if (word >> 27 == 0x14 || word >> 27 == 0x18 || word >> 27 == 0x1c)
			emit_clobber(instruction, to);
		break;
	case OP_IMMEDIATE:
	case OP_IMMEDIATE_32:
	case OP:
	case OP_32:
	case ATOMIC:
		decode_arithmetic(word, instruction);
		break;
	default:
		break;
	}
}

/* Most compressed instructions can name only x8 to x15. */
static unsigned short_register_at(uint32_t half, unsigned low)
{
	return S0 + bit_field(half, low + 2, low);
}

static void decode_quadrant_0(uint32_t half, struct instruction *instruction)
{
	unsigned number = short_register_at(half, 2), function = half >> 13;

	if (!half)
		instruction->flow = FLOW_STOP;
	else if (function == 0) /* c.addi4spn */
		emit_set(instruction, number, SP,
			 piece(half, 12, 11, 4) | piece(half, 10, 7, 6) | piece(half, 6, 6, 2) | piece(half, 5, 5, 3));
	else if (function == 2) /* c.lw */
		emit_clobber(instruction, number);
	else if (function == 3 || function == 7) /* c.ld, c.sd */
		emit_transfer(instruction, function == 3, register_bit(number), short_register_at(half, 7),
			      piece(half, 12, 10, 3) | piece(half, 6, 5, 6));
}

static void decode_quadrant_1(const struct encoded *code, uint32_t half, struct instruction *instruction)
{
	unsigned to = register_at(half, 7), function = half >> 13;
	int64_t immediate = sign_extend(piece(half, 12, 12, 5) | piece(half, 6, 2, 0), 6);

	if (function <= 2) /* c.addi, c.addiw, c.li */
		emit_set(instruction, to, function == 2 ? DECODER_ZERO : to, immediate);
	else if (function == 3 && to == SP) /* c.addi16sp */
		emit_set(instruction, SP, SP,
			 sign_extend(piece(half, 12, 12, 9) | piece(half, 6, 6, 4) | piece(half, 5, 5, 6) |
					     piece(half, 4, 3, 7) | piece(half, 2, 2, 5),
				     10));
	else if (function == 3) /* c.lui */
		emit_set(instruction, to, DECODER_ZERO, immediate * 4096);
	else if (function == 4)
		emit_clobber(instruction, short_register_at(half, 7));
	else if (function == 5) /* c.j */
		emit_branch(instruction, FLOW_JUMP,
			    relative(code,
				     piece(half, 12, 12, 11) | piece(half, 11, 11, 4) | piece(half, 10, 9, 8) |
					     piece(half, 8, 8, 10) | piece(half, 7, 7, 6) | piece(half, 6, 6, 7) |
					     piece(half, 5, 3, 1) | piece(half, 2, 2, 5),
				     12),
			    false);
	else /* c.beqz, c.bnez */
		emit_branch(instruction, FLOW_JUMP,
			    relative(code,
				     piece(half, 12, 12, 8) | piece(half, 11, 10, 3) | piece(half, 6, 5, 6) |
					     piece(half, 4, 3, 1) | piece(half, 2, 2, 5),
				     9),
			    true);
	instruction->padding = half == 1;
}

static void decode_quadrant_2(uint32_t half, struct instruction *instruction)
{
	unsigned to = register_at(half, 7), other = register_at(half, 2), function = half >> 13;
	bool variant = bit_field(half, 12, 12);

	if (function == 0) /* c.slli */
		emit_shift(instruction, to, to, piece(half, 12, 12, 5) | piece(half, 6, 2, 0));
	else if (function == 2) /* c.lwsp */
		emit_clobber(instruction, to);
	else if (function == 3) /* c.ldsp */
		emit_transfer(instruction, true, register_bit(to), SP,
			      piece(half, 12, 12, 5) | piece(half, 6, 5, 3) | piece(half, 4, 2, 6));
	else if (function == 7) /* c.sdsp */
		emit_transfer(instruction, false, register_bit(other), SP,
			      piece(half, 12, 10, 3) | piece(half, 9, 7, 6));
	else if (function == 4 && other != DECODER_ZERO) /* c.mv, c.add */
		emit_sum(instruction, EFFECT_ADD, to, variant ? to : DECODER_ZERO, other);
	else if (function == 4 && to == DECODER_ZERO) /* c.ebreak */
		instruction->flow = FLOW_STOP;
	else if (function == 4) /* c.jr, c.jalr */
		jump_to_register(variant ? RA : DECODER_ZERO, to, instruction);
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	unsigned quadrant = code->bytes.size ? code->bytes.data[0] & 3 : 0;

	instruction->size = quadrant == 3 ? 4 : 2;
	if (code->bytes.size < instruction->size)
		return false;
	uint32_t word = (uint32_t)decode_uint(code->bytes.data, instruction->size, false);
	if (quadrant == 0)
		decode_quadrant_0(word, instruction);
	else if (quadrant == 1)
		decode_quadrant_1(code, word, instruction);
	else if (quadrant == 2)
		decode_quadrant_2(word, instruction);
	else
		decode_full(code, word, instruction);
	return true;
}

const struct decoder decoder_riscv = {
	.decode = decode, .alignment = 2, .call_sizes = {8, 4, 2}, .frame_registers = {S0}};
