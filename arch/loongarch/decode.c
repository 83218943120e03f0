/* The LA64 instructions that branch, move the stack or save registers. Of the others, only what they overwrite. */
#include "arch/loongarch/loongarch.h"

/* Where the register fields begin. */
enum {
	RD = 0,
	RJ = 5,
	RK = 10,
};

/* Opcodes have several lengths. These are the highest 6 bits. */
enum {
	ADDU16I = 0x04,
	BEQZ = 0x10,
	BCEQZ = 0x12,
	JIRL,
	B,
	BL,
	BEQ,
	BGEU = 0x1b,
};

/* 7 bits */
enum {
	LU12I = 0x0a,
	PCALAU12I = 0x0d,
	PCADDU18I = 0x0f,
};

/* 8 bits */
enum {
	LDPTR_D = 0x26,
	STPTR_D,
};

/* 10 bits */
enum {
	BSTRINS_D = 0x002,
	ADDI_W = 0x00a,
	ADDI_D,
	ORI = 0x00e,
	LD_D = 0x0a3,
	ST_D = 0x0a7,
};

/* 17 bits */
enum {
	ADD_D = 0x21,
	SUB_D = 0x23,
	OR = 0x2a,
	BREAK = 0x54,
	SYSCALL = 0x56,
};

enum {
	WORD_NOP = 0x03400000,
	WORD_UNDEFINED = 0x38600400, /* an atomic swap that may not be, which compilers use as a trap */
};

static unsigned register_at(uint32_t word, unsigned low)
{
	return bit_field(word, low + 4, low) ?: DECODER_ZERO;
}

static bool writes_general_register(uint32_t word)
{
	switch (word) {
	case 0x00000000 ... 0x0000ffff: /* arithmetic, around the checks of bounds */
	case 0x00020000 ... 0x00ffffff:
	case 0x0114b400 ... 0x0114bfff: /* moves from the floating-point unit */
	case 0x0114c800 ... 0x0114cbff:
	case 0x0114dc00 ... 0x0114dfff:
	case 0x02000000 ... 0x03ffffff: /* with a constant */
	case 0x10000000 ... 0x24ffffff: /* long constants, ll, sc and ldptr.w */
	case 0x28000000 ... 0x28ffffff: /* loads */
	case 0x2a000000 ... 0x2abfffff:
	case 0x38000000 ... 0x380fffff:
	case 0x38200000 ... 0x382bffff:
	case 0x38780000 ... 0x387bffff:
	case 0x38570000 ... 0x3871ffff: /* atomic operations */
	case 0x72ef8000 ... 0x72efffff: /* moves from vectors */
	case 0x72f38000 ... 0x72f3ffff:
	case 0x76ef8000 ... 0x76efffff:
	case 0x76f38000 ... 0x76f3ffff:
		return true;
	default:
		return false;
	}
}

static enum flow link_through(unsigned link, struct instruction *instruction)
{
	emit_clobber(instruction, link);
	return link == RA ? FLOW_CALL : FLOW_JUMP;
}

/* The distance has its low half in bits 25 to 10, and so many more bits at the word's low end. */
static uint64_t relative(uint64_t address, uint32_t word, unsigned more_bits)
{
	uint64_t distance = (uint64_t)(word & ((1u << more_bits) - 1)) << 16 | bit_field(word, 25, 10);

	return address + (uint64_t)sign_extend(distance, 16 + more_bits) * 4;
}

static void decode_branch(uint64_t address, uint32_t word, struct instruction *instruction)
{
	unsigned opcode = word >> 26, rd = register_at(word, RD), rj = register_at(word, RJ);

	if (opcode == JIRL) {
		emit_indirect(instruction, rd == DECODER_ZERO && rj == RA ? FLOW_RETURN : link_through(rd, instruction),
			      rj);
	} else if (opcode == B || opcode == BL) {
		emit_branch(instruction, link_through(opcode == BL ? RA : DECODER_ZERO, instruction),
			    relative(address, word, 10), false);
	} else if (opcode <= BCEQZ) {
		emit_branch(instruction, FLOW_JUMP, relative(address, word, 5), true);
	} else {
		emit_compare(instruction, rj, rd);
		emit_branch(instruction, FLOW_JUMP, relative(address, word, 0), true);
	}
}

/* With a jirl behind it, the high part of an address is one call or jump to a fixed place. */
static void decode_far_branch(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	uint32_t next = code->bytes.size >= 8 ? (uint32_t)decode_uint(code->bytes.data + 4, 4, false) : 0;
	uint64_t high = (uint64_t)(int64_t)signed_field(word, 24, 5);
	uint64_t base = word >> 25 == PCADDU18I ? code->address + (high << 18) : ((code->address >> 12) + high) << 12;

	emit_clobber(instruction, register_at(word, RD));
	if (next >> 26 != JIRL || register_at(next, RJ) != register_at(word, RD))
		return;
	instruction->size = 8;
	emit_branch(instruction, link_through(register_at(next, RD), instruction), relative(base, next, 0), false);
}

static void decode_plain(uint32_t word, struct instruction *instruction)
{
	unsigned rd = register_at(word, RD), rj = register_at(word, RJ), rk = register_at(word, RK);
	uint64_t bits = bit_field(word, 21, 10);

	if (word >> 22 == ADDI_D || (word >> 22 == ADDI_W && rj == DECODER_ZERO))
		emit_set(instruction, rd, rj, signed_field(word, 21, 10));
	else if (word >> 26 == ADDU16I)
		emit_set(instruction, rd, rj, (int64_t)signed_field(word, 25, 10) * 65536);
	else if (word >> 25 == LU12I)
		emit_set(instruction, rd, DECODER_ZERO, (int64_t)signed_field(word, 24, 5) * 4096);
	else if (word >> 22 == ORI)
		emit_mask(instruction, rd, rj, ~bits, (int64_t)bits);
	else if (word >> 22 == BSTRINS_D && rj == DECODER_ZERO && !bit_field(word, 15, 10))
		emit_mask(instruction, rd, rd, UINT64_MAX << 1 << bit_field(word, 21, 16), 0);
	else if (word >> 15 == ADD_D || (word >> 15 == OR && (rj == DECODER_ZERO || rk == DECODER_ZERO)))
		emit_sum(instruction, EFFECT_ADD, rd, rj, rk);
	else if (word >> 15 == SUB_D)
		emit_sum(instruction, EFFECT_SUBTRACT, rd, rj, rk);
	else if (word >> 22 == LD_D || word >> 22 == ST_D)
		emit_transfer(instruction, word >> 22 == LD_D, register_bit(rd), rj, signed_field(word, 21, 10));
	else if (word >> 24 == LDPTR_D || word >> 24 == STPTR_D)
		emit_transfer(instruction, word >> 24 == LDPTR_D, register_bit(rd), rj,
			      (int64_t)signed_field(word, 23, 10) * 4);
	else if (word >> 15 == SYSCALL)
		emit_clobber(instruction, A0);
	else if (writes_general_register(word))
		emit_clobber(instruction, rd);
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	instruction->size = 4;
	if (code->bytes.size < instruction->size)
		return false;
	uint32_t word = (uint32_t)decode_uint(code->bytes.data, 4, false);
	if (word >> 26 >= BEQZ && word >> 26 <= BGEU)
		decode_branch(code->address, word, instruction);
	else if (word >> 25 == PCADDU18I || word >> 25 == PCALAU12I)
		decode_far_branch(code, word, instruction);
	else if (!word || word >> 15 == BREAK || word == WORD_UNDEFINED)
		instruction->flow = FLOW_STOP;
	else
		decode_plain(word, instruction);
	instruction->padding = !word || word == WORD_NOP;
	return true;
}

const struct decoder decoder_loongarch = {
	.decode = decode, .alignment = 4, .call_sizes = {8, 4}, .frame_registers = {FP}};
