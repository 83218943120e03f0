/* The ARM instructions that branch, move the stack or save registers. Of the others, only what they overwrite. */
#include "arch/arm/decode.h"

static void decode_data(uint32_t word, struct instruction *instruction)
{
	static const uint8_t operations[16] = {
		[0] = ARM_AND,      [2] = ARM_SUBTRACT, [4] = ARM_ADD,   [8] = ARM_TEST,   [9] = ARM_TEST,
		[10] = ARM_COMPARE, [11] = ARM_TEST,    [13] = ARM_MOVE, [14] = ARM_CLEAR, [15] = ARM_MOVE_NOT,
	};
	enum arm_operation operation = operations[bit_field(word, 24, 21)];
	unsigned to = bit_field(word, 15, 12), base = bit_field(word, 19, 16), rotation = 2 * bit_field(word, 11, 8);
	uint64_t twice = (word & 0xff) * 0x100000001u;

	if (bit_field(word, 25, 25))
		arm_with_immediate(instruction, operation, to, base, (uint32_t)(twice >> rotation));
	else
		arm_with_register(instruction, operation, to, base, bit_field(word, 11, 4) ? DECODER_OTHER : word & 15);
}

/* `access` comes with what differs between the forms, and its offset without the sign. */
static void decode_access(const struct encoded *code, uint32_t word, struct arm_access access, bool has_index,
			  struct instruction *instruction)
{
	access.before = bit_field(word, 24, 24);
	access.update = !access.before || bit_field(word, 21, 21);
	access.base = bit_field(word, 19, 16);
	access.offset = bit_field(word, 23, 23) ? access.offset : -access.offset;
	access.first = register_bit(bit_field(word, 15, 12));
	if (has_index) {
		instruction->clobbers |= access.update ? register_bit(access.base) : 0;
		access.base = DECODER_OTHER;
	}
	arm_access(code, instruction, access);
}

/* ldrh, ldrd and the like. */
static void decode_extra_access(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	bool pair = !bit_field(word, 20, 20) && bit_field(word, 6, 6);
	struct arm_access access = {
		.load = pair ? !bit_field(word, 5, 5) : bit_field(word, 20, 20),
		.whole = pair,
		.offset = (int32_t)(bit_field(word, 11, 8) << 4 | (word & 15)),
		.second = pair ? register_bit(bit_field(word, 15, 12) + 1) : 0,
		.size = pair ? 8 : 2,
	};

	decode_access(code, word, access, !bit_field(word, 22, 22), instruction);
}

/* The instructions whose bits 27 and 26 are 0. */
static void decode_low(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	unsigned to = bit_field(word, 15, 12);

	if ((word & 0x0fffffd0) == 0x012fff10) /* bx, blx */
		arm_exchange(instruction, word & 0x20, word & 15);
	else if ((word & 0x0ff000f0) == 0x01200070) /* bkpt */
		instruction->flow = FLOW_STOP;
	else if ((word & 0x0fb00000) == 0x03000000) /* movw, movt */
		arm_move_half(instruction, to, bit_field(word, 22, 22), bit_field(word, 19, 16) << 12 | (word & 0xfff));
	else if ((word & 0x0fffffff) == 0x0320f000 || word >> 20 == 0) /* nop; or likely an entry of a jump table */
		instruction->padding = true;
	else if ((word & 0x0f0000f0) == 0x00000090) /* multiplications */
		instruction->clobbers =
			register_bit(bit_field(word, 19, 16)) | (word & 0x800000 ? register_bit(to) : 0);
	else if ((word & 0x0e000090) == 0x00000090 && word & 0x60)
		decode_extra_access(code, word, instruction);
	else if ((word & 0x0f0000f0) == 0x01000090 || (word & 0x0d900000) == 0x01000000) /* ldrex, clz, hints */
		emit_clobber(instruction, to);
	else
		decode_data(word, instruction);
}

void arm_decode_arm(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	uint64_t target = code->address + 8 + 4 * (uint64_t)(int64_t)signed_field(word, 23, 0);
	unsigned group = bit_field(word, 27, 25);

	if (word >> 28 == 15) {
		if (group == 5) /* blx */
			emit_branch(instruction, FLOW_CALL, target | bit_field(word, 24, 24) << 1 | 1, false);
		else if ((word & 0x0f100000) == 0x04000000 &&
			 (word & 15) != ARM_PC) /* vld1 and the like, with update */
			emit_clobber(instruction, bit_field(word, 19, 16));
	} else if (group <= 1) {
		decode_low(code, word, instruction);
	} else if ((word & 0x0ff000f0) == 0x07f000f0) { /* udf */
		instruction->flow = FLOW_STOP;
	} else if (group == 3 && word & 0x10) { /* extensions, bit fields and the like */
		emit_clobber(instruction,
			     bit_field(word, 24, 23) == 2 ? bit_field(word, 19, 16) : bit_field(word, 15, 12));
	} else if (group <= 3) {
		struct arm_access access = {.load = bit_field(word, 20, 20),
					    .whole = !bit_field(word, 22, 22),
					    .offset = (int32_t)(word & 0xfff),
					    .size = 4};
		decode_access(code, word, access, group == 3, instruction);
	} else if (group == 4) {
		arm_multiple(code, word, instruction);
	} else if (group == 5) {
		emit_branch(instruction, bit_field(word, 24, 24) ? FLOW_CALL : FLOW_JUMP, target, false);
	} else if (bit_field(word, 27, 24) == 15) { /* svc */
		emit_clobber(instruction, 0);
	} else {
		arm_coprocessor(code, word, instruction);
	}
}
