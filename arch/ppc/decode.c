/* The PowerPC instructions that branch, move the stack or save registers, for 32 and 64 bits and both byte orders.
 * Of the others, only what they overwrite. */
#include "arch/decoder.h"

enum {
	LR = DECODER_LINK,
	CTR = DECODER_SCRATCH,
	SPR_LR = 8,
	SPR_CTR = 9,
};

/* Primary opcodes. */
enum {
	PREFIX = 1,
	MULLI = 7,
	SUBFIC = 8,
	ADDIC = 12,
	ADDIC_RECORD,
	ADDI,
	ADDIS,
	BC,
	SC,
	B,
	BRANCH_TO_REGISTER,
	RLWIMI,
	ORI = 24,
	ORIS,
	EXTENDED = 31,
	LWZ,
	STHU = 45,
	LMW,
	STMW,
	STFDU = 55,
	LD = 58,
	STD = 62,
};

struct fields {
	uint32_t word;
	bool wide;
	unsigned rt, ra, rb;
	unsigned base; /* ra, where r0 stands for 0 */
	int32_t immediate;
};

static bool is_conditional(const struct fields *fields)
{
	return (fields->rt & 0x14) != 0x14;
}

static void decode_branch(const struct encoded *code, const struct fields *fields, struct instruction *instruction)
{
	uint32_t word = fields->word;
	bool links = word & 1;
	unsigned opcode = word >> 26, extended = bit_field(word, 10, 1);

	if (opcode != BRANCH_TO_REGISTER) {
		int64_t distance = 4 * (int64_t)signed_field(word, opcode == B ? 25 : 15, 2);
		/* A call of the next instruction, or over one word, only fetches the pc. */
		bool calls = links && distance != 4 && !(opcode == BC && distance == 8);
		emit_branch(instruction, calls ? FLOW_CALL : FLOW_JUMP,
			    (word & 2 ? 0 : code->address) + (uint64_t)distance,
			    opcode == BC && is_conditional(fields));
	} else if (extended == 16 || extended == 528) { /* bclr, bcctr */
		emit_indirect(instruction,
			      links            ? FLOW_CALL
			      : extended == 16 ? FLOW_RETURN
					       : FLOW_JUMP,
			      extended == 16 ? LR : CTR);
		instruction->conditional = is_conditional(fields);
		instruction->table_entry_size = instruction->flow == FLOW_JUMP ? 4 : 0;
	} else {
		return;
	}
	if (links)
		emit_clobber(instruction, LR);
}

static void access_memory(const struct fields *fields, bool load, unsigned size, bool updates, unsigned index,
			  int32_t offset, struct instruction *instruction)
{
	if (size == (fields->wide ? 8 : 4))
		emit(instruction, load ? EFFECT_LOAD : EFFECT_STORE, DECODER_OTHER, fields->base, index, offset,
		     register_bit(fields->rt));
	else if (load)
		emit_clobber(instruction, fields->rt);
	if (updates && index == DECODER_ZERO)
		emit_set(instruction, fields->ra, fields->ra, offset);
	else if (updates)
		emit_sum(instruction, EFFECT_ADD, fields->ra, fields->ra, index);
}

static bool is_among(unsigned value, const uint16_t *list)
{
	while (*list && *list != value)
		list++;
	return *list;
}

static void clobber_extended(const struct fields *fields, struct instruction *instruction)
{
	/* Logic, shifts, extensions, counts, and moves from vectors. */
	static const uint16_t write_ra[] = {24,  26,  27,  28,  51,  58,  60,  115, 122, 124, 284,
					    307, 316, 378, 412, 476, 506, 508, 536, 538, 539, 570,
					    792, 794, 824, 826, 827, 922, 954, 986, 0};
	/* Arithmetic, mfcr, and loads with an index. */
	static const uint16_t write_rt[] = {8,   9,   10,  11,  19,  20,  73,  75,  84,  87,  136, 138, 200, 202, 232,
					    233, 234, 235, 279, 341, 343, 457, 459, 489, 491, 532, 534, 790, 0};
	unsigned extended = bit_field(fields->word, 10, 1);

	if (is_among(extended, write_ra))
		emit_clobber(instruction, fields->ra);
	else if (is_among(extended, write_rt) || extended % 32 == 15) /* isel */
		emit_clobber(instruction, fields->rt);
}

static void decode_extended(const struct fields *fields, struct instruction *instruction)
{
	unsigned extended = bit_field(fields->word, 10, 1), special = fields->ra | fields->rb << 5;
	unsigned special_register = special == SPR_LR ? LR : special == SPR_CTR ? CTR : DECODER_OTHER;

	switch (extended) {
	case 0:  /* cmp */
	case 32: /* cmpl */
		emit_compare(instruction, fields->ra, fields->rb);
		break;
	case 4: /* tw */
		instruction->flow = fields->rt == 31 ? FLOW_STOP : FLOW_NEXT;
		break;
	case 40: /* subf */
		emit_sum(instruction, EFFECT_SUBTRACT, fields->rt, fields->rb, fields->ra);
		break;
	case 104: /* neg */
		emit_sum(instruction, EFFECT_SUBTRACT, fields->rt, DECODER_ZERO, fields->ra);
		break;
	case 266: /* add */
		emit_sum(instruction, EFFECT_ADD, fields->rt, fields->ra, fields->rb);
		break;
	case 339: /* mfspr */
		emit_set(instruction, fields->rt, special_register, 0);
		break;
	case 467: /* mtspr */
		emit_set(instruction, special_register, fields->rt, 0);
		break;
	case 444: /* or */
		emit_set(instruction, fields->ra, fields->rt == fields->rb ? fields->rt : DECODER_OTHER, 0);
		break;
	default:
		/* ldx, lwzx, stdx and stwx, and the same with update */
		if ((extended & ~0xa2u) == 21)
			access_memory(fields, !(extended & 0x80), extended & 2 ? 4 : 8, extended & 0x20, fields->rb, 0,
				      instruction);
		else
			clobber_extended(fields, instruction);
	}
}

static void decode_memory(const struct fields *fields, struct instruction *instruction)
{
	unsigned opcode = fields->word >> 26, variant = fields->word & 3;

	if (opcode == LD || opcode == STD)
		access_memory(fields, opcode == LD, variant < 2 ? 8 : 0, variant == 1, DECODER_ZERO,
			      fields->immediate & ~3, instruction);
	else if (opcode == LMW || opcode == STMW)
		emit_transfer(instruction, opcode == LMW, UINT32_MAX << fields->rt, fields->base, fields->immediate);
	else if (opcode <= STFDU)
		access_memory(fields, opcode <= STHU && !(opcode & 4), (opcode & ~5u) == LWZ ? 4 : 0, opcode & 1,
			      DECODER_ZERO, fields->immediate, instruction);
}

static void decode_immediate(const struct fields *fields, struct instruction *instruction)
{
	unsigned opcode = fields->word >> 26;
	int64_t bits = fields->word & 0xffff;

	if (opcode == ADDI || opcode == ADDIS)
		emit_set(instruction, fields->rt, fields->base,
			 (int64_t)fields->immediate * (opcode == ADDIS ? 0x10000 : 1));
	else if (opcode == ORI && !bits && fields->ra == fields->rt)
		instruction->padding = true;
	else if (opcode == ORI || opcode == ORIS)
		emit_mask(instruction, fields->ra, fields->rt, UINT64_MAX, opcode == ORIS ? bits << 16 : bits);
	else if (opcode >= RLWIMI)
		emit_clobber(instruction, fields->ra);
	else if (opcode == MULLI || opcode == SUBFIC || opcode == ADDIC || opcode == ADDIC_RECORD)
		emit_clobber(instruction, fields->rt);
	else if (opcode == SC)
		instruction->clobbers = REGISTER_BIT(0) | REGISTER_BITS(3, 12);
}

static bool decode_prefixed(const struct encoded *code, struct instruction *instruction)
{
	static const uint16_t write_rt[] = {ADDI, LWZ, 34, 40, 41, 42, 57, 0};

	if (code->bytes.size < 8)
		return false;
	uint64_t suffix = decode_uint(code->bytes.data + 4, 4, code->machine->encoding.big_endian);
	instruction->size = 8;
	if (is_among(bit_field(suffix, 31, 26), write_rt))
		emit_clobber(instruction, bit_field(suffix, 25, 21));
	return true;
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	if (code->bytes.size < 4)
		return false;
	uint32_t word = (uint32_t)decode_uint(code->bytes.data, 4, code->machine->encoding.big_endian);
	unsigned opcode = word >> 26, ra = bit_field(word, 20, 16);
	struct fields fields = {
		.word = word,
		.wide = code->machine->register_size == 8,
		.rt = bit_field(word, 25, 21),
		.ra = ra,
		.rb = bit_field(word, 15, 11),
		.base = ra ? ra : DECODER_ZERO,
		.immediate = signed_field(word, 15, 0),
	};

	instruction->size = 4;
	if (opcode == PREFIX)
		return decode_prefixed(code, instruction);
	if (opcode == B || opcode == BC || opcode == BRANCH_TO_REGISTER)
		decode_branch(code, &fields, instruction);
	else if (opcode == EXTENDED)
		decode_extended(&fields, instruction);
	else if (opcode >= LWZ)
		decode_memory(&fields, instruction);
	else
		decode_immediate(&fields, instruction);
	/* The load of the TOC pointer belongs to the call before it. */
	instruction->padding |= word == 0xe8410018 || word == 0xe8410028;
	return opcode != 0;
}

const struct decoder decoder_ppc = {.decode = decode, .alignment = 4, .call_sizes = {4}, .frame_registers = {31, 30}};
