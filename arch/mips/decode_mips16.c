/* MIPS16e in o32, which routers use to save room. A jump and its delay slot are one instruction, as is a prefix that
 * widens a constant with the instruction behind it. */
#include "arch/mips/mips.h"

enum opcode {
	ADDIU_SP,
	ADDIU_PC,
	BRANCH,
	JAL,
	BEQZ,
	BNEZ,
	SHIFT,
	ADDIU_3 = 0x08,
	ADDIU_2,
	I8 = 0x0c,
	LI,
	LB = 0x10,
	LH,
	LW_SP,
	LW,
	LBU,
	LHU,
	LW_PC,
	SW_SP = 0x1a,
	SW,
	RRR,
	RR,
	EXTEND,
};

/* Of I8. */
enum {
	BTEQZ,
	BTNEZ,
	SW_RA,
	ADJUST_SP,
	SAVE_RESTORE,
	MOVE_TO_32,
	MOVE_FROM_32 = 7,
};

enum {
	NOP = 0x6500
};

struct short_code {
	uint64_t address;
	uint32_t half, prefix; /* the latter is 0 without one */
};

static unsigned short_register(uint32_t half, unsigned low)
{
	unsigned number = bit_field(half, low + 2, low);

	return number < 2 ? S0 + number : number;
}

/* `plain` is the constant without a prefix. */
static int32_t constant(struct short_code code, int32_t plain)
{
	uint32_t wide =
		bit_field(code.prefix, 4, 0) << 11 | bit_field(code.prefix, 10, 5) << 5 | bit_field(code.half, 4, 0);

	return code.prefix ? signed_field(wide, 15, 0) : plain;
}

static int32_t word_offset(struct short_code code, unsigned bits)
{
	return constant(code, (int32_t)bit_field(code.half, bits - 1, 0) * 4);
}

static void branch(struct short_code code, unsigned bits, bool conditional, struct instruction *instruction)
{
	int64_t distance = (int64_t)constant(code, signed_field(code.half, bits - 1, 0)) * 2;

	emit_branch(instruction, FLOW_JUMP, (code.address + instruction->size + (uint64_t)distance) | 1, conditional);
}

/* The registers lie at the top of the frame, the lowest number first. */
static void save_or_restore(struct short_code code, struct instruction *instruction)
{
	unsigned further = bit_field(code.prefix, 10, 8); /* from s2 on; the seventh is s8 */
	int64_t size = (int64_t)(bit_field(code.prefix, 7, 4) << 4 | bit_field(code.half, 3, 0)) * 8;
	uint64_t registers = (uint64_t)bit_field(code.half, 6, 6) << RA | bit_field(code.half, 5, 5) << S0 |
			     bit_field(code.half, 4, 4) << (S0 + 1) |
			     (register_bit(further < 7 ? further : 6) - 1) << (S0 + 2) | (uint64_t)(further == 7) << S8;
	int64_t lowest = (int64_t)-4 * __builtin_popcountll(registers);

	if (!size && !code.prefix)
		size = 128;
	if (bit_field(code.half, 7, 7)) {
		emit_transfer(instruction, false, registers, SP, lowest);
		emit_set(instruction, SP, SP, -size);
	} else {
		emit_set(instruction, SP, SP, size);
		emit_transfer(instruction, true, registers, SP, lowest);
		if (bit_field(code.prefix, 3, 0))
			instruction->clobbers |= REGISTER_BITS(A0, A3);
	}
}

static void decode_i8(struct short_code code, struct instruction *instruction)
{
	unsigned function = bit_field(code.half, 10, 8);

	if (function == BTEQZ || function == BTNEZ)
		branch(code, 8, true, instruction);
	else if (function == SW_RA)
		emit_transfer(instruction, false, register_bit(RA), SP, word_offset(code, 8));
	else if (function == ADJUST_SP)
		emit_set(instruction, SP, SP, constant(code, signed_field(code.half, 7, 0) * 8));
	else if (function == SAVE_RESTORE)
		save_or_restore(code, instruction);
	else if (function == MOVE_TO_32)
		emit_set(instruction, (bit_field(code.half, 4, 3) << 3 | bit_field(code.half, 7, 5)) ?: DECODER_ZERO,
			 short_register(code.half, 0), 0);
	else if (function == MOVE_FROM_32)
		emit_set(instruction, short_register(code.half, 5), mips_register(code.half, 0), 0);
}

/* Of RR: shifts by a register write their second operand, and the functions from neg to mflo their first. */
static void decode_two_registers(uint32_t half, struct instruction *instruction)
{
	enum {
		SLLV = 4,
		BREAK,
		SRAV = 7,
		NEG = 0x0b,
		MFLO = 0x12
	};
	unsigned function = bit_field(half, 4, 0), first = short_register(half, 8), second = short_register(half, 5);

	if (function == BREAK)
		instruction->flow = FLOW_STOP;
	else if (function >= SLLV && function <= SRAV)
		emit_clobber(instruction, second);
	else if (function == NEG)
		emit_sum(instruction, EFFECT_SUBTRACT, first, DECODER_ZERO, second);
	else if (function > NEG && function <= MFLO)
		emit_clobber(instruction, first);
}

static void decode_plain(struct short_code code, struct instruction *instruction)
{
	unsigned opcode = code.half >> 11, x = short_register(code.half, 8), y = short_register(code.half, 5);

	switch (opcode) {
	case ADDIU_SP:
		emit_set(instruction, x, SP, word_offset(code, 8));
		break;
	case BRANCH:
	case BEQZ:
	case BNEZ:
		branch(code, opcode == BRANCH ? 11 : 8, opcode != BRANCH, instruction);
		break;
	case ADDIU_3: /* its wide constant has 15 bits */
		emit_set(instruction, y, x,
			 code.prefix
				 ? signed_field(bit_field(code.prefix, 3, 0) << 11 |
							bit_field(code.prefix, 10, 4) << 4 | bit_field(code.half, 3, 0),
						14, 0)
				 : signed_field(code.half, 3, 0));
		break;
	case ADDIU_2:
		emit_set(instruction, x, x, constant(code, signed_field(code.half, 7, 0)));
		break;
	case I8:
		decode_i8(code, instruction);
		break;
	case LI:
		emit_set(instruction, x, DECODER_ZERO, (uint16_t)constant(code, (uint8_t)code.half));
		break;
	case LW_SP:
	case SW_SP:
		emit_transfer(instruction, opcode == LW_SP, register_bit(x), SP, word_offset(code, 8));
		break;
	case LW:
	case SW:
		emit_transfer(instruction, opcode == LW, register_bit(y), x, word_offset(code, 5));
		break;
	case LW_PC:
		instruction->literal = code.address / 4 * 4 + (uint64_t)(int64_t)word_offset(code, 8);
		instruction->literal_size = 4;
		emit(instruction, EFFECT_LITERAL, x, DECODER_ZERO, DECODER_ZERO, 0, 0);
		break;
	case RRR:
		emit_sum(instruction, bit_field(code.half, 1, 1) ? EFFECT_SUBTRACT : EFFECT_ADD,
			 short_register(code.half, 2), x, y);
		break;
	case RR:
		decode_two_registers(code.half, instruction);
		break;
	case ADDIU_PC:
	case SHIFT:
		emit_clobber(instruction, x);
		break;
	default:
		if (opcode >= LB && opcode <= LHU)
			emit_clobber(instruction, y);
	}
}

/* Returns whether it has a delay slot. */
static bool decode_jump(struct short_code code, struct reader *rest, struct instruction *instruction)
{
	bool links = code.half >> 11 == JAL || bit_field(code.half, 6, 6), through_ra = bit_field(code.half, 5, 5);

	emit_clobber(instruction, links ? RA : DECODER_ZERO);
	if (code.half >> 11 == JAL) {
		uint32_t index = bit_field(code.half, 4, 0) << 21 | bit_field(code.half, 9, 5) << 16 | reader_u16(rest);
		emit_branch(instruction, FLOW_CALL, mips_in_region(code.address, index) | !bit_field(code.half, 10, 10),
			    false);
		return true;
	}
	emit_indirect(instruction,
		      links        ? FLOW_CALL
		      : through_ra ? FLOW_RETURN
				   : FLOW_JUMP,
		      through_ra ? RA : short_register(code.half, 8));
	return !bit_field(code.half, 7, 7);
}

bool mips16_decode(const struct encoded *encoded, struct instruction *instruction)
{
	struct reader reader = reader_of(encoded->bytes, encoded->machine->encoding);
	struct short_code code = {.address = encoded->address, .half = reader_u16(&reader)};

	if (code.half >> 11 == JAL || (code.half >> 11 == RR && bit_field(code.half, 4, 0) == 0)) {
		if (decode_jump(code, &reader, instruction)) {
			uint8_t flow = instruction->flow;
			code.half = reader_u16(&reader);
			decode_plain(code, instruction);
			if (instruction->flow != flow)
				return false;
		}
		instruction->size = (uint8_t)reader.offset;
		return !reader.failed;
	}
	if (code.half >> 11 == EXTEND) {
		code.prefix = code.half;
		code.half = reader_u16(&reader);
	}
	instruction->size = (uint8_t)reader.offset;
	instruction->padding = code.half == NOP;
	decode_plain(code, instruction);
	return !reader.failed;
}
