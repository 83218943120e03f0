/* The instructions of MIPS I to release 6 that branch, move the stack or save registers. Of the others, only what they
 * overwrite. A branch and its delay slot are one instruction of 8 bytes, so a return address lies behind its call. */
#include "arch/mips/mips.h"

enum opcode {
	SPECIAL,
	REGIMM,
	J,
	JAL,
	BEQ,
	BNE,
	BLEZ,
	BGTZ,
	ADDI,
	ADDIU,
	ANDI = 0x0c,
	ORI,
	LUI = 0x0f,
	COP1 = 0x11,
	BEQL = 0x14,
	BGTZL = 0x17,
	DADDI,
	DADDIU,
	LDL,
	LDR,
	SPECIAL2,
	JALX,
	SPECIAL3 = 0x1f,
	LB,
	LW = 0x23,
	LWU = 0x27,
	SW = 0x2b,
	LL = 0x30,
	BBIT0 = 0x32, /* these four are Octeon's */
	LLD = 0x34,
	BBIT032 = 0x36,
	LD,
	SC,
	BBIT1 = 0x3a,
	SCD = 0x3c,
	BBIT132 = 0x3e,
	SD,
};

/* Of SPECIAL. */
enum function_code {
	SLL,
	JR = 0x08,
	JALR,
	SYSCALL = 0x0c,
	BREAK,
	ADD = 0x20,
	ADDU,
	SUB,
	SUBU,
	AND,
	OR,
	DADD = 0x2c,
	DADDU,
	DSUB,
	DSUBU,
	TGE,
	TEQ = 0x34,
	TNE = 0x36,
	DSLL = 0x38,
};

enum {
	RS = 21,
	RT = 16,
	RD = 11,
	COP_BRANCH = 8, /* in the place of rs */
	COP_BRANCH_IF_ZERO,
	COP_BRANCH_IF_NOT_ZERO = 13,
};

/* Of e_flags. */
enum {
	HAS_MICROMIPS = 0x02000000,
	LEVEL_SHIFT = 28,
	FIRST_LEVEL_6 = 9,
};

static void decode_special(uint32_t word, struct instruction *instruction)
{
	unsigned rs = mips_register(word, RS), rt = mips_register(word, RT), rd = mips_register(word, RD);
	unsigned function = bit_field(word, 5, 0);

	switch (function) {
	case SLL:
	case DSLL:
		emit_shift(instruction, rd, rt, bit_field(word, 10, 6));
		break;
	case SYSCALL:
		instruction->clobbers |= register_bit(V0) | register_bit(V0 + 1) | register_bit(A3);
		break;
	case BREAK:
		instruction->flow = FLOW_STOP;
		break;
	case ADD:
	case ADDU:
	case DADD:
	case DADDU:
		emit_sum(instruction, EFFECT_ADD, rd, rs, rt);
		break;
	case SUB:
	case SUBU:
	case DSUB:
	case DSUBU:
		emit_sum(instruction, EFFECT_SUBTRACT, rd, rs, rt);
		break;
	case OR:
		emit_sum(instruction, EFFECT_ADD, rd, rs == DECODER_ZERO || rt == DECODER_ZERO ? rs : DECODER_OTHER,
			 rt);
		break;
	case AND: /* of sp, it is an alignment */
		emit_mask(instruction, rd, rd == SP && rs == SP ? SP : DECODER_OTHER, 0, 0);
		break;
	case TEQ:
		instruction->flow = rs == rt ? FLOW_STOP : FLOW_NEXT;
		break;
	default: /* a trap has a code in the place of rd */
		if (function < TGE || function > TNE)
			emit_clobber(instruction, rd);
	}
}

/* Bit fields and rdhwr go to rt, and the rest to rd. */
static unsigned special3_result(uint32_t word)
{
	enum {
		LAST_BIT_FIELD = 7,
		RDHWR = 0x3b
	};
	unsigned function = bit_field(word, 5, 0);

	return mips_register(word, function <= LAST_BIT_FIELD || function == RDHWR ? RT : RD);
}

static void load_half(struct instruction *instruction, unsigned to)
{
	emit_clobber(instruction, to);
	instruction->loads_half = true;
}

static void decode_plain(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned opcode = word >> 26, rs = mips_register(word, RS), rt = mips_register(word, RT);
	bool wide = code->machine->register_size == 8;
	int32_t immediate = signed_field(word, 15, 0);

	if (opcode == SPECIAL)
		decode_special(word, instruction);
	else if (opcode == ADDI || opcode == ADDIU || opcode == DADDI || opcode == DADDIU)
		emit_set(instruction, rt, rs, immediate);
	else if (opcode == ORI)
		emit_mask(instruction, rt, rs, UINT64_MAX, (uint16_t)word);
	else if (opcode == LUI) /* with rs, it is release 6's aui */
		emit_set(instruction, rt, rs, (int32_t)(word << 16));
	else if (opcode == (wide ? LD : LW) || opcode == (wide ? SD : SW))
		emit_transfer(instruction, opcode == LD || opcode == LW, register_bit(rt), rs, immediate);
	else if (opcode == LW)
		load_half(instruction, rt);
	else if (opcode == SPECIAL2)
		emit_clobber(instruction, mips_register(word, RD));
	else if (opcode == SPECIAL3)
		emit_clobber(instruction, special3_result(word));
	else if ((opcode > ADDIU && opcode < LUI) || (opcode >= LB && opcode <= LWU) || opcode == LDL ||
		 opcode == LDR || opcode == LL || opcode == LLD || opcode == LD || opcode == SC || opcode == SCD ||
		 (opcode == COP1 && bit_field(word, 25, 23) == 0)) /* mfc1 and its kin */
		emit_clobber(instruction, rt);
}

/* A "likely" branch skips its delay slot unless it is taken. */
static bool branch_if(const struct encoded *code, uint32_t word, enum flow flow, bool always, bool likely,
		      struct instruction *instruction)
{
	emit_branch(instruction, flow, code->address + 4 + (uint64_t)((int64_t)signed_field(word, 15, 0) * 4), !always);
	instruction->effects_always = !likely;
	return true;
}

static bool decode_regimm(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	bool of_zero = mips_register(word, RS) == DECODER_ZERO, not_negative = bit_field(word, 16, 16);
	bool links = bit_field(word, 20, 20);

	if (bit_field(word, 19, 18))
		return false;
	if (links)
		emit_clobber(instruction, RA);
	/* These only fetch the pc. */
	if (links && of_zero && (!not_negative || signed_field(word, 15, 0) == 1))
		return true;
	return branch_if(code, word, links ? FLOW_CALL : FLOW_JUMP, of_zero && not_negative, bit_field(word, 17, 17),
			 instruction);
}

static bool decode_jump_to_register(uint32_t word, struct instruction *instruction)
{
	unsigned function = bit_field(word, 5, 0), through = mips_register(word, RS), link = mips_register(word, RD);

	if (function != JR && function != JALR)
		return false;
	emit_clobber(instruction, link);
	emit_indirect(instruction, link == RA ? FLOW_CALL : through == RA ? FLOW_RETURN : FLOW_JUMP, through);
	return true;
}

/* False if the instruction has no delay slot. */
static bool decode_branch(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned opcode = word >> 26, rs = mips_register(word, RS), rt = mips_register(word, RT);

	if (opcode == SPECIAL)
		return decode_jump_to_register(word, instruction);
	if (opcode == REGIMM)
		return decode_regimm(code, word, instruction);
	if (opcode == J || opcode == JAL || opcode == JALX) {
		emit_clobber(instruction, opcode == J ? DECODER_ZERO : RA);
		emit_branch(instruction, opcode == J ? FLOW_JUMP : FLOW_CALL,
			    mips_in_region(code->address, bit_field(word, 25, 0)) | (opcode == JALX), false);
		return true;
	}
	if ((opcode >= BEQ && opcode <= BGTZ) || (opcode >= BEQL && opcode <= BGTZL)) {
		emit_compare(instruction, rs, rt);
		return branch_if(code, word, FLOW_JUMP, (opcode == BEQ || opcode == BEQL) && rs == rt, opcode >= BEQL,
				 instruction);
	}
	if (opcode == COP1 && (rs == COP_BRANCH || rs == COP_BRANCH_IF_ZERO || rs == COP_BRANCH_IF_NOT_ZERO))
		return branch_if(code, word, FLOW_JUMP, false, rs == COP_BRANCH && bit_field(word, 17, 17),
				 instruction);
	return (opcode == BBIT0 || opcode == BBIT032 || opcode == BBIT1 || opcode == BBIT132) &&
	       branch_if(code, word, FLOW_JUMP, false, false, instruction);
}

/* Release 6 has branches without a delay slot, on opcodes that had other uses. False for any other instruction. */
static bool decode_compact(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	enum {
		BC = BBIT0,
		BALC = BBIT1,
		JIC = BBIT032,   /* or beqzc, with rs */
		JIALC = BBIT132, /* or bnezc */
	};
	unsigned opcode = word >> 26, rs = bit_field(word, 25, 21), rt = bit_field(word, 20, 16), bits = 16;
	bool links = false;

	if (code->elf_flags >> LEVEL_SHIFT < FIRST_LEVEL_6)
		return false;
	if (opcode == BC || opcode == BALC) {
		bits = 26;
		links = opcode == BALC;
	} else if (opcode == JIC || opcode == JIALC) {
		bits = rs ? 21 : 0;
		links = !rs && opcode == JIALC;
	} else if (opcode == ADDI || opcode == DADDI) {
		links = !rs && rt;
	} else if ((opcode == BLEZ || opcode == BGTZ) && rt) {
		links = !rs || rs == rt;
	} else if (opcode != BGTZL - 1 && opcode != BGTZL) {
		return false;
	}
	enum flow flow = links ? FLOW_CALL : FLOW_JUMP;
	emit_clobber(instruction, links ? RA : DECODER_ZERO);
	if (bits)
		emit_branch(instruction, flow,
			    code->address + 4 + (uint64_t)((int64_t)signed_field(word, bits - 1, 0) * 4), bits < 26);
	else
		emit_indirect(instruction, !links && rt == RA ? FLOW_RETURN : flow, mips_register(word, RT));
	instruction->size = 4;
	return true;
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	uint32_t word;

	if (code->alternate_mode)
		return !(code->elf_flags & HAS_MICROMIPS) && code->machine->register_size == 4 &&
		       mips16_decode(code, instruction);
	if (!mips_word(code, 0, &word))
		return false;
	if (decode_compact(code, word, instruction))
		return true;
	if (!decode_branch(code, word, instruction)) {
		instruction->size = 4;
		instruction->padding = !word;
		decode_plain(code, word, instruction);
		return true;
	}
	uint8_t flow = instruction->flow;
	if (!mips_word(code, 1, &word))
		return false;
	decode_plain(code, word, instruction);
	instruction->size = 8;
	instruction->flow = flow;
	return true;
}

/* A fault in a delay slot leaves the pc at the branch, which itself touches no memory. */
bool mips_faulting_word(const struct encoded *code, uint32_t *word)
{
	struct instruction branch = {0};

	return mips_word(code, 0, word) && (!decode_branch(code, *word, &branch) || mips_word(code, 1, word));
}

const struct decoder decoder_mips = {.decode = decode,
				     .describe = mips_describe,
				     .alignment = 4,
				     .call_sizes = {8, 6, 4, 2},
				     .frame_registers = {S8, S0 + 1},
				     .needs_flags = true};
