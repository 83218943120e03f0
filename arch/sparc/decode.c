/* The SPARC V9 instructions that branch, move the stack or change the window. Of the others, only what they overwrite.
 *
 * A branch and its delay slot are one instruction of 8 bytes, so a return address lies behind its call. A `save` counts
 * as storing the caller's window at once, since the kernel has done so by the time of a core. */
#include "arch/sparc/sparc.h"

/* Where the register fields begin. */
enum {
	RS2 = 0,
	RS1 = 14,
	RD = 25,
};

/* Kinds of FORMAT_BRANCH. */
enum {
	ILLTRAP,
	ON_CODES_PREDICTED,
	ON_CODES,
	ON_REGISTER,
	SETHI,
	ON_FLOAT_PREDICTED,
	ON_FLOAT,
};

/* Operations of FORMAT_ARITHMETIC. */
enum {
	ADD = 0x00,
	OR = 0x02,
	SUB = 0x04,
	LAST_INTEGER = 0x2f,
	VISUAL = 0x36,
	JMPL = 0x38,
	TRAP = 0x3a,
};

enum {
	NEVER = 0,
	ALWAYS = 8,
	WORD_NOP = 0x01000000,
	TRAP_ABORT = 5,
};

static const uint64_t window = REGISTER_BITS(L0, I7);

static unsigned register_at(uint32_t word, unsigned low)
{
	return bit_field(word, low + 4, low) ?: DECODER_ZERO;
}

static void emit_addition(uint32_t word, unsigned to, struct instruction *instruction)
{
	if (sparc_has_constant(word))
		emit_set(instruction, to, register_at(word, RS1), signed_field(word, 12, 0));
	else
		emit_sum(instruction, EFFECT_ADD, to, register_at(word, RS1), register_at(word, RS2));
}

static void emit_save(uint32_t word, struct instruction *instruction)
{
	emit_addition(word, DECODER_SCRATCH, instruction);
	emit_transfer(instruction, false, window, SP, STACK_BIAS);
	emit_set(instruction, FP, SP, 0);
	emit_set(instruction, I7, O7, 0);
	emit_set(instruction, SP, register_at(word, RD) == SP ? DECODER_SCRATCH : DECODER_OTHER, 0);
	instruction->clobbers |= REGISTER_BITS(O0, O5) | REGISTER_BITS(O7, I5);
}

static void emit_restore(struct instruction *instruction)
{
	emit_set(instruction, SP, FP, 0);
	emit_set(instruction, O7, I7, 0);
	emit_transfer(instruction, true, window, SP, STACK_BIAS);
	instruction->clobbers |= REGISTER_BITS(O0, O5);
}

/* Of the visual instructions: edges, arrays, alignments, comparisons, and moves from floating-point registers. */
static bool visual_writes_general(uint32_t word)
{
	unsigned function = bit_field(word, 13, 5);

	return function <= 0x2f || (function >= 0x110 && function <= 0x116);
}

static void decode_arithmetic(uint32_t word, struct instruction *instruction)
{
	unsigned operation = sparc_operation(word), rd = register_at(word, RD), rs1 = register_at(word, RS1);
	bool is_move = operation == OR && (rs1 == DECODER_ZERO || !bit_field(word, 12, 0));
	int64_t constant = signed_field(word, 12, 0);

	if (operation == ADD || is_move)
		emit_addition(word, rd, instruction);
	else if (operation == SUB && sparc_has_constant(word))
		emit_set(instruction, rd, rs1, -constant);
	else if (operation == SAVE)
		emit_save(word, instruction);
	else if (operation == TRAP)
		emit_clobber(instruction, O0);
	else if (operation <= LAST_INTEGER || operation == RESTORE ||
		 (operation == VISUAL && visual_writes_general(word)))
		emit_clobber(instruction, rd);
	if (operation == RESTORE)
		emit_restore(instruction);
}

/* The loads of integers, and the atomic operations. */
static bool memory_writes_general(unsigned operation)
{
	const unsigned stores = 1 << 0x4 | 1 << 0x5 | 1 << 0x6 | 1 << 0x7 | 1 << 0xe, cas = 0x3c, casx = 0x3e;

	return operation < 0x20 ? !(stores >> operation % 16 & 1) : operation == cas || operation == casx;
}

/* An instruction that may stand in a delay slot. */
static void decode_plain(uint32_t word, struct instruction *instruction)
{
	if (word >> 30 == FORMAT_ARITHMETIC)
		decode_arithmetic(word, instruction);
	else if (word >> 30 == FORMAT_MEMORY ? memory_writes_general(sparc_operation(word))
					     : word >> 30 == FORMAT_BRANCH && bit_field(word, 24, 22) == SETHI)
		emit_clobber(instruction, register_at(word, RD));
}

static bool sets_link(const struct instruction *instruction)
{
	for (unsigned i = 0; i < instruction->effect_count; i++)
		if (instruction->effects[i].to == O7)
			return true;
	return false;
}

/* A call whose delay slot puts the older address back into o7 is a tail call. */
static enum flow decode_link(uint32_t slot, struct instruction *instruction)
{
	bool computes = slot >> 30 == FORMAT_ARITHMETIC && register_at(slot, RS1) == O7;

	decode_plain(slot, instruction);
	if (sets_link(instruction) && !computes)
		return FLOW_JUMP;
	emit_clobber(instruction, O7);
	return FLOW_CALL;
}

static void decode_call(uint64_t address, uint32_t word, uint32_t slot, struct instruction *instruction)
{
	uint64_t target = sparc_call_target(address, word);
	enum flow flow = decode_link(slot, instruction);

	/* A call of the next instruction only fetches the pc. */
	if (target != address + CALL_SIZE)
		emit_branch(instruction, flow, target, false);
}

static void decode_jump_to_register(uint32_t word, uint32_t slot, struct instruction *instruction)
{
	unsigned base = register_at(word, RS1), link = register_at(word, RD);

	if (sparc_is(word, JMPL) && link == O7) {
		emit_indirect(instruction, decode_link(slot, instruction), DECODER_OTHER);
		return;
	}
	if (sparc_is(word, RETURN))
		emit_restore(instruction);
	else
		emit_clobber(instruction, link);
	decode_plain(slot, instruction);
	/* The register that held the destination has another name in the caller's window. */
	if ((sparc_is(word, RETURN) || sparc_is(slot, RESTORE)) && base >= O0)
		base = base == I7 ? O7 : DECODER_OTHER;
	emit_indirect(instruction, base == O7 ? FLOW_RETURN : FLOW_JUMP, base);
}

static int64_t branch_distance(uint32_t word, unsigned kind)
{
	if (kind == ON_REGISTER)
		return sign_extend(bit_field(word, 21, 20) << 14 | bit_field(word, 13, 0), 16);
	return signed_field(word, kind == ON_CODES || kind == ON_FLOAT ? 21 : 18, 0);
}

/* An annulling branch runs its delay slot only if it has a condition, and that holds. */
static void decode_branch(uint64_t address, uint32_t word, uint32_t slot, struct instruction *instruction)
{
	unsigned kind = bit_field(word, 24, 22), condition = bit_field(word, 28, 25);
	bool annuls = bit_field(word, 29, 29), conditional = kind == ON_REGISTER || condition % ALWAYS != NEVER;
	int64_t distance = branch_distance(word, kind);

	if (kind == ON_REGISTER && condition >= ALWAYS) { /* compare and branch, which has no slot */
		distance = sign_extend(bit_field(word, 20, 19) << 8 | bit_field(word, 12, 5), 10);
		instruction->size = 4;
	} else if (conditional || !annuls) {
		decode_plain(slot, instruction);
		instruction->effects_always = !annuls;
	} else if (condition == ALWAYS) {
		instruction->size = 4;
	}
	if (conditional || condition == ALWAYS)
		emit_branch(instruction, FLOW_JUMP, address + (uint64_t)distance * 4, conditional);
}

static bool is_branch(uint32_t word)
{
	unsigned kind = bit_field(word, 24, 22);

	return word >> 30 == FORMAT_BRANCH && kind != ILLTRAP && kind != SETHI && kind <= ON_FLOAT;
}

static bool is_trap(uint32_t word)
{
	return (word >> 30 == FORMAT_BRANCH && bit_field(word, 24, 22) == ILLTRAP) ||
	       (sparc_is(word, TRAP) && bit_field(word, 28, 25) == ALWAYS && bit_field(word, 7, 0) == TRAP_ABORT);
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	struct reader reader = reader_of(code->bytes, (struct encoding){.big_endian = true});
	uint32_t word = reader_u32(&reader), slot = reader_u32(&reader);

	instruction->size = CALL_SIZE;
	if (word >> 30 == FORMAT_CALL) {
		decode_call(code->address, word, slot, instruction);
	} else if (sparc_is(word, JMPL) || sparc_is(word, RETURN)) {
		decode_jump_to_register(word, slot, instruction);
	} else if (is_branch(word)) {
		decode_branch(code->address, word, slot, instruction);
	} else {
		instruction->size = 4;
		instruction->flow = is_trap(word) ? FLOW_STOP : FLOW_NEXT;
		instruction->padding = !word || word == WORD_NOP;
		decode_plain(word, instruction);
	}
	return instruction->size <= code->bytes.size;
}

const struct decoder decoder_sparc = {
	.decode = decode, .alignment = 4, .call_sizes = {CALL_SIZE}, .frame_registers = {FP}};
