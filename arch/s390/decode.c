/* The z/Architecture and ESA/390 instructions that branch, move the stack or save registers. Of the common others,
 * only what they overwrite. */
#include "arch/decoder.h"

enum {
	R2 = 2,
	R11 = 11,
	R14 = 14,
	F0 = 16,
	ALWAYS = 15, /* as a mask of conditions */
};

/* An instruction is read into the top of 48 bits. Fields go by the place of their first bit, counted from the left. */
struct fields {
	const struct encoded *code;
	uint64_t bits;
	bool wide;
	unsigned r1, r2; /* the two halves of the second byte */
};

static unsigned field(const struct fields *fields, unsigned place, unsigned size)
{
	return bit_field(fields->bits, 47 - place, 48 - place - size);
}

static int32_t immediate(const struct fields *fields, unsigned size)
{
	return signed_field(fields->bits, 31, 32 - size);
}

static unsigned or_zero(unsigned number)
{
	return number ? number : DECODER_ZERO;
}

static unsigned base(const struct fields *fields)
{
	return or_zero(field(fields, 16, 4));
}

/* Instructions of six bytes have eight more bits for it. */
static int32_t displacement(const struct fields *fields)
{
	return (int32_t)field(fields, 20, 12) + signed_field(fields->bits, 15, 8) * 4096;
}

static unsigned float_register(unsigned number)
{
	return F0 + (number & 8) + (number & 1) * 4 + (number & 7) / 2;
}

static bool is_among(unsigned value, const char *list)
{
	return value && strchr(list, (int)value);
}

/* The opcodes that work on whole registers differ between the two ABIs. */
static bool is_whole(const struct fields *fields, unsigned opcode, unsigned narrow, unsigned wide)
{
	return opcode == (fields->wide ? wide : narrow);
}

static void branch_relative(const struct fields *fields, unsigned size, unsigned mask, struct instruction *instruction)
{
	int64_t distance = 2 * (int64_t)immediate(fields, size);

	/* A jump into its own second half is a trap. */
	if (mask == ALWAYS && distance == 2)
		instruction->flow = FLOW_STOP;
	else if (mask && distance != 2)
		emit_branch(instruction, FLOW_JUMP, fields->code->address + (uint64_t)distance, mask != ALWAYS);
	instruction->padding = !mask;
}

/* With a register other than r14, it jumps over a pool of constants, or calls the profiler. */
static void branch_and_save(const struct fields *fields, unsigned size, struct instruction *instruction)
{
	if (fields->r1 == R14 || size == 16)
		branch_relative(fields, size, ALWAYS, instruction);
	if (fields->r1 == R14)
		emit_branch(instruction, FLOW_CALL,
			    fields->code->address + 2 * (uint64_t)(int64_t)immediate(fields, size), false);
	emit_clobber(instruction, fields->r1);
}

static void branch_to_register(unsigned mask, unsigned through, struct instruction *instruction)
{
	instruction->padding = !mask;
	if (!mask || through == DECODER_ZERO)
		return;
	emit_indirect(instruction, through == R14 ? FLOW_RETURN : FLOW_JUMP, through);
	instruction->conditional = mask != ALWAYS;
}

static void load_address(const struct fields *fields, struct instruction *instruction)
{
	emit_sum(instruction, EFFECT_ADD, fields->r1, base(fields), or_zero(fields->r2));
	emit_set(instruction, fields->r1, fields->r1, displacement(fields));
}

static void transfer_one(const struct fields *fields, bool load, unsigned number, struct instruction *instruction)
{
	emit(instruction, load ? EFFECT_LOAD : EFFECT_STORE, DECODER_OTHER, base(fields), or_zero(fields->r2),
	     displacement(fields), register_bit(number));
}

static void transfer_many(const struct fields *fields, bool load, bool whole, struct instruction *instruction)
{
	uint64_t from_first = REGISTER_BITS(fields->r1, 15), up_to_last = REGISTER_BITS(0, fields->r2);
	bool wraps = fields->r2 < fields->r1;
	uint64_t registers = wraps ? from_first | up_to_last : from_first & up_to_last;

	if (whole && !wraps)
		emit_transfer(instruction, load, registers, base(fields), displacement(fields));
	else if (load)
		instruction->clobbers |= registers;
}

/* Opcodes a7 and c0 to c4: a register and a number. */
static void decode_immediate(const struct fields *fields, unsigned first, struct instruction *instruction)
{
	unsigned opcode = first << 4 | fields->r2, size = first == 0xa7 ? 16 : 32;

	if (opcode == 0xa74 || opcode == 0xc04) { /* brc, brcl */
		branch_relative(fields, size, fields->r1, instruction);
	} else if (opcode == 0xa75 || opcode == 0xc05) { /* bras, brasl */
		branch_and_save(fields, size, instruction);
	} else if (opcode == 0xa76 || opcode == 0xa77) { /* brct, brctg */
		branch_relative(fields, size, 1, instruction);
		emit_clobber(instruction, fields->r1);
	} else if (is_whole(fields, opcode, 0xa7a, 0xa7b) || is_whole(fields, opcode, 0xc29, 0xc28)) { /* ahi, afi */
		emit_set(instruction, fields->r1, fields->r1, immediate(fields, size));
	} else if (is_whole(fields, opcode, 0xc25, 0xc24) || is_whole(fields, opcode, 0xc2b, 0xc2a)) { /* slfi, alfi */
		int64_t amount = field(fields, 16, 32);
		emit_set(instruction, fields->r1, fields->r1, opcode < 0xc2a ? -amount : amount);
	} else if (is_whole(fields, opcode, 0xa78, 0xa79) || opcode == 0xc01) { /* lhi, lgfi */
		emit_set(instruction, fields->r1, DECODER_ZERO, immediate(fields, size));
	} else if ((first == 0xa7 && fields->r2 >= 8 && fields->r2 <= 0xd) || first == 0xc0 ||
		   (first == 0xc2 && fields->r2 < 0xc) || (first == 0xc4 && fields->r2 % 4 != 3)) {
		emit_clobber(instruction, fields->r1);
	}
}

/* Opcodes b3 and b9: two registers in the last byte. */
static void decode_registers(const struct fields *fields, struct instruction *instruction)
{
	unsigned opcode = field(fields, 0, 16), to = field(fields, 24, 4), from = field(fields, 28, 4);

	if (opcode == 0xb3c1) /* ldgr */
		emit_set(instruction, float_register(to), from, 0);
	else if (opcode == 0xb3cd) /* lgdr */
		emit_set(instruction, to, float_register(from), 0);
	else if (opcode == 0xb904) /* lgr */
		emit_set(instruction, to, from, 0);
	else if (opcode == 0xb908 || opcode == 0xb909) /* agr, sgr */
		emit_sum(instruction, opcode == 0xb908 ? EFFECT_ADD : EFFECT_SUBTRACT, to, to, from);
	else if (opcode == 0xb920 || opcode == 0xb921) /* cgr, clgr */
		emit_compare(instruction, to, from);
	else if (opcode >> 8 == 0xb9 && !is_among(opcode & 0xff, "\x30\x31\x60\x61\x72\x73")) /* not comparisons */
		emit_clobber(instruction, to);
}

/* Opcode ec: comparisons that branch, and arithmetic with three operands. */
static void decode_combined(const struct fields *fields, unsigned last, struct instruction *instruction)
{
	if (is_among(last, "\x44\x45\x64\x65\x76\x77\x7c\x7d\x7e\x7f")) {
		if (last == 0x64 || last == 0x65)
			emit_compare(instruction, fields->r1, fields->r2);
		branch_relative(fields, 16, 1, instruction);
	} else if (is_among(last, "\xe4\xe5\xf6\xf7\xfc\xfd\xfe\xff")) {
		branch_to_register(1, base(fields), instruction);
	} else if (is_whole(fields, last, 0xd8, 0xd9)) { /* ahik */
		emit_set(instruction, fields->r1, fields->r2, immediate(fields, 16));
	} else if (last < 0x70 || last > 0x73) { /* not comparisons that trap */
		emit_clobber(instruction, fields->r1);
	}
}

/* Opcodes e3 to ed, which go on in the last byte. */
static void decode_long(const struct fields *fields, unsigned first, struct instruction *instruction)
{
	static const char stores_and_comparisons[] = "\x20\x21\x24\x25\x26\x2e\x2f\x30\x31\x34\x36\x3e\x3f\x49\x50\x55"
						     "\x59\x70\x72\x79\x8e\xc3\xc7\xcb\xcd\xcf";
	static const char shifts_and_loads[] = "\x0a\x0b\x0c\x0d\x14\x1c\x1d\x30\xdc\xdd\xde\xdf\xe2\xe8\xf2\xf8";
	unsigned last = field(fields, 40, 8), opcode = first << 8 | last;

	if (first == 0xec)
		decode_combined(fields, last, instruction);
	else if (opcode == 0xe371) /* lay */
		load_address(fields, instruction);
	else if (opcode == 0xe347) /* bic */
		branch_to_register(fields->r1, DECODER_OTHER, instruction);
	else if (is_whole(fields, opcode, 0xe358, 0xe304) || is_whole(fields, opcode, 0xe350, 0xe324)) /* lg, stg */
		transfer_one(fields, last == 0x58 || last == 0x04, fields->r1, instruction);
	else if (opcode == 0xed65 || opcode == 0xed67) /* ldy, stdy */
		transfer_one(fields, last == 0x65, float_register(fields->r1), instruction);
	else if (first == 0xeb && is_among(last, "\x04\x24\x90\x98")) /* lmg, stmg, stmy, lmy */
		transfer_many(fields, last == 0x04 || last == 0x98, fields->wide == (last < 0x90), instruction);
	else if (first == 0xe3 ? !is_among(last, stores_and_comparisons)
			       : first == 0xeb && is_among(last, shifts_and_loads))
		emit_clobber(instruction, fields->r1);
}

/* The instructions whose first byte is all of their opcode. */
static void decode_short(const struct fields *fields, unsigned opcode, struct instruction *instruction)
{
	static const char write_first[] =
		"\x10\x11\x12\x13\x14\x16\x17\x18\x1a\x1b\x1e\x1f\x43\x48\x4a\x4b\x4c\x54\x56\x57\x58"
		"\x5a\x5b\x5e\x5f\x71\x88\x89\x8a\xa5\xba\xbf";

	if (opcode == 0x07) { /* bcr */
		branch_to_register(fields->r1, or_zero(fields->r2), instruction);
	} else if (opcode == 0x47) { /* bc */
		branch_to_register(fields->r1, displacement(fields) || fields->r2 ? DECODER_OTHER : base(fields),
				   instruction);
	} else if (opcode == 0x0d || opcode == 0x4d) { /* basr, bas */
		if (opcode == 0x4d || fields->r2)
			emit_indirect(instruction, FLOW_CALL, opcode == 0x0d ? fields->r2 : DECODER_OTHER);
		emit_clobber(instruction, fields->r1);
	} else if (opcode == 0x84 || opcode == 0x85) { /* brxh, brxle */
		branch_relative(fields, 16, 1, instruction);
	} else if (opcode == 0x0a) { /* svc */
		emit_clobber(instruction, R2);
	} else if (opcode == 0x41) { /* la */
		load_address(fields, instruction);
	} else if (opcode == 0x60 || opcode == 0x68) { /* std, ld */
		transfer_one(fields, opcode == 0x68, float_register(fields->r1), instruction);
	} else if (opcode == 0x90 || opcode == 0x98) { /* stm, lm */
		transfer_many(fields, opcode == 0x98, !fields->wide, instruction);
	} else if (!fields->wide && opcode == 0x18) { /* lr */
		emit_set(instruction, fields->r1, fields->r2, 0);
	} else if (!fields->wide && (opcode == 0x50 || opcode == 0x58)) { /* st, l */
		transfer_one(fields, opcode == 0x58, fields->r1, instruction);
	} else if (is_among(opcode, write_first)) {
		emit_clobber(instruction, fields->r1);
	}
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	static const uint8_t sizes[] = {2, 4, 4, 6};
	unsigned first = code->bytes.size ? code->bytes.data[0] : 0;

	instruction->size = sizes[first >> 6];
	if (!first || code->bytes.size < instruction->size)
		return false;
	struct fields fields = {
		.code = code,
		.bits = decode_uint(code->bytes.data, instruction->size, true) << 8 * (6 - instruction->size),
		.wide = code->machine->register_size == 8,
		.r1 = code->bytes.data[1] >> 4,
		.r2 = code->bytes.data[1] & 15,
	};
	if (first == 0xa7 || first == 0xc0 || first == 0xc2 || first == 0xc4)
		decode_immediate(&fields, first, instruction);
	else if (first == 0xb3 || first == 0xb9)
		decode_registers(&fields, instruction);
	else if (first >= 0xe3 && first <= 0xed)
		decode_long(&fields, first, instruction);
	else
		decode_short(&fields, first, instruction);
	return true;
}

const struct decoder decoder_s390 = {
	.decode = decode, .alignment = 2, .call_sizes = {6, 2, 4}, .frame_registers = {R11}};
