/* The effects that ARM and Thumb instructions have in common, and their conditions. */
#include "arch/arm/decode.h"

#include "arch/code_order.h"

enum {
	MAX_RUN = 4, /* of conditional instructions that are joined */
	MOV_LR_PC = 0x01a0e00f,
};

static void jump_if_pc(struct instruction *instruction, unsigned to, bool returns)
{
	if (to == ARM_PC)
		emit_indirect(instruction, returns ? FLOW_RETURN : FLOW_JUMP, ARM_PC);
}

void arm_with_immediate(struct instruction *instruction, enum arm_operation operation, unsigned to, unsigned base,
			uint32_t immediate)
{
	int64_t number = (int32_t)immediate;

	if (operation == ARM_TEST || operation == ARM_COMPARE)
		return;
	if (operation == ARM_ADD || operation == ARM_SUBTRACT)
		emit_set(instruction, to, arm_operand(base), operation == ARM_ADD ? number : -number);
	else if (operation == ARM_MOVE || operation == ARM_MOVE_NOT)
		emit_set(instruction, to, DECODER_ZERO, operation == ARM_MOVE ? number : ~number);
	else if (operation == ARM_AND || operation == ARM_CLEAR)
		emit_mask(instruction, to, arm_operand(base), (uint64_t)(operation == ARM_AND ? number : ~number), 0);
	else
		emit_clobber(instruction, to);
	jump_if_pc(instruction, to, false);
}

void arm_with_register(struct instruction *instruction, enum arm_operation operation, unsigned to, unsigned base,
		       unsigned other)
{
	if (operation == ARM_COMPARE)
		emit_compare(instruction, base, other);
	if (operation == ARM_TEST || operation == ARM_COMPARE)
		return;
	if (operation == ARM_ADD || operation == ARM_SUBTRACT)
		emit_sum(instruction, operation == ARM_ADD ? EFFECT_ADD : EFFECT_SUBTRACT, to, arm_operand(base),
			 arm_operand(other));
	else
		emit_set(instruction, to, operation == ARM_MOVE ? arm_operand(other) : DECODER_OTHER, 0);
	instruction->padding = operation == ARM_MOVE && to == other && to != ARM_PC;
	jump_if_pc(instruction, to, operation == ARM_MOVE && other == ARM_LR);
}

void arm_move_half(struct instruction *instruction, unsigned to, bool top, uint32_t half)
{
	if (top)
		emit_mask(instruction, to, to, 0xffff, (int32_t)(half << 16));
	else
		emit_set(instruction, to, DECODER_ZERO, half);
}

static void load_literal(const struct encoded *code, struct instruction *instruction, struct arm_access access)
{
	uint64_t pc = (code->address + (code->alternate_mode ? 4 : 8)) & ~(uint64_t)3;

	instruction->literal = pc + (uint64_t)(int64_t)access.offset;
	instruction->literal_size = access.size;
	if (access.whole && access.first && !access.second)
		emit(instruction, EFFECT_LITERAL, (unsigned)__builtin_ctzll(access.first), DECODER_ZERO, DECODER_ZERO,
		     0, 0);
	else
		instruction->clobbers |= access.first | access.second;
}

void arm_access(const struct encoded *code, struct instruction *instruction, struct arm_access access)
{
	int32_t at = access.before ? access.offset : 0;
	uint64_t all = access.first | access.second;
	bool in_order = !access.second || access.second > access.first;

	if (access.base == ARM_PC && access.load) {
		load_literal(code, instruction, access);
	} else if (!access.whole || (!in_order && all >> access.base & 1)) {
		instruction->clobbers |= access.load ? all : 0;
	} else if (in_order) {
		emit_transfer(instruction, access.load, all, arm_operand(access.base), at);
	} else {
		emit_transfer(instruction, access.load, access.first, arm_operand(access.base), at);
		emit_transfer(instruction, access.load, access.second, arm_operand(access.base), at + 4);
	}
	if (access.update && !(access.load && all >> access.base & 1))
		emit_set(instruction, access.base, arm_operand(access.base), access.offset);
	if (access.load && all >> ARM_PC & 1)
		jump_if_pc(instruction, ARM_PC, access.base == ARM_SP || all >> ARM_SP & 1);
}

void arm_exchange(struct instruction *instruction, bool links, unsigned through)
{
	emit_indirect(instruction,
		      links               ? FLOW_CALL
		      : through == ARM_LR ? FLOW_RETURN
					  : FLOW_JUMP,
		      arm_operand(through));
}

void arm_multiple(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	bool before = bit_field(word, 24, 24), up = bit_field(word, 23, 23);
	int32_t size = 4 * __builtin_popcount(word & 0xffff);
	struct arm_access access = {
		.load = bit_field(word, 20, 20),
		.whole = true,
		.before = true,
		.base = bit_field(word, 19, 16),
		.offset = up ? 4 * before : 4 * !before - size,
		.first = word & 0xffff,
	};

	arm_access(code, instruction, access);
	if (bit_field(word, 21, 21))
		emit_set(instruction, access.base, access.base, up ? size : -size);
}

void arm_coprocessor(const struct encoded *code, uint32_t word, struct instruction *instruction)
{
	bool load = bit_field(word, 20, 20);
	int32_t size = 4 * (int32_t)(word & 0xff);

	if (bit_field(word, 27, 20) == 0xc5) { /* mrrc, and vmov to two registers */
		instruction->clobbers |= register_bit(bit_field(word, 15, 12)) | register_bit(bit_field(word, 19, 16));
	} else if (bit_field(word, 27, 25) == 6) { /* vldr, vstr, vpush, vpop and the like */
		arm_access(code, instruction,
			   (struct arm_access){
				   .load = load,
				   .update = bit_field(word, 21, 21),
				   .base = bit_field(word, 19, 16),
				   .offset = bit_field(word, 23, 23) ? size : -size,
				   .size = bit_field(word, 8, 8) ? 8 : 4,
			   });
	} else if (bit_field(word, 27, 24) == 0xe && load && bit_field(word, 4, 4)) { /* mrc, and vmov to one */
		emit_clobber(instruction, bit_field(word, 15, 12));
	}
}

static uint64_t written_by(const struct instruction *instruction)
{
	uint64_t written = instruction->clobbers;

	for (unsigned i = 0; i < instruction->effect_count; i++) {
		const struct effect *effect = &instruction->effects[i];
		written |= effect->kind == EFFECT_LOAD ? effect->mask : register_bit(effect->to);
	}
	return written;
}

struct run {
	unsigned count;
	struct instruction parts[MAX_RUN];
	unsigned conditions[MAX_RUN];
};

/* Makes one instruction of conditional ones. If the last leaves, as in `addeq sp, #8; popeq {r4, pc}`, those with its
 * condition have their effects on the way out. What the others write is unknown. */
static void join(const struct run *run, unsigned size, struct instruction *joined)
{
	const struct instruction *last = &run->parts[run->count - 1];
	bool leaves = last->flow == FLOW_JUMP || last->flow == FLOW_RETURN;

	*joined = *last;
	joined->size = (uint8_t)size;
	joined->effect_count = 0;
	joined->conditional = last->flow != FLOW_NEXT;
	for (unsigned i = 0; i < run->count; i++) {
		const struct instruction *part = &run->parts[i];
		if (part->literal_size) {
			joined->literal = part->literal;
			joined->literal_size = part->literal_size;
		}
		if (!leaves || run->conditions[i] != run->conditions[run->count - 1] || part->literal_size) {
			joined->clobbers |= written_by(part);
			continue;
		}
		joined->clobbers |= part->clobbers;
		for (const struct effect *e = part->effects; e < part->effects + part->effect_count; e++)
			emit(joined, e->kind, e->to, e->base, e->other, e->offset, e->mask);
	}
}

static struct encoded skip(const struct encoded *code, unsigned size)
{
	return (struct encoded){bytes_slice(code->bytes, size, UINT64_MAX),
				code->address + size,
				code->alternate_mode,
				code->machine,
				code->elf_flags,
				code->skim};
}

static bool decode_it_block(const struct encoded *code, struct instruction *instruction)
{
	struct run run = {0};
	unsigned size = 2;

	for (unsigned state = code->bytes.data[0]; state & 0xf; state = (state & 0xe0) | (state << 1 & 0x1f)) {
		struct encoded rest = skip(code, size);
		if (!arm_decode_thumb(&rest, &run.parts[run.count]))
			return false;
		size += run.parts[run.count].size;
		run.conditions[run.count++] = state >> 4;
	}
	join(&run, size, instruction);
	return true;
}

/* The next ARM instruction of a run. False where the bytes end. */
static bool extend_run(const struct encoded *code, struct run *run)
{
	struct encoded rest = skip(code, 4 * run->count);

	if (rest.bytes.size < 4)
		return false;
	uint32_t word = (uint32_t)decode_uint(rest.bytes.data, 4, false);
	run->parts[run->count].size = 4;
	arm_decode_arm(&rest, word, &run->parts[run->count]);
	run->conditions[run->count++] = word >> 28;
	return true;
}

static bool decode_arm(const struct encoded *code, struct instruction *instruction)
{
	struct run run = {0};

	if (!extend_run(code, &run))
		return false;
	/* Before blx, this was how to call through a register. */
	if ((decode_uint(code->bytes.data, 4, false) & 0x0fffffff) == MOV_LR_PC && extend_run(code, &run) &&
	    run.parts[1].indirect) {
		emit_indirect(instruction, FLOW_CALL, DECODER_OTHER);
		instruction->size = 8;
		return true;
	}
	run.count = 1;
	if (run.conditions[0] >= ARM_ALWAYS) {
		*instruction = run.parts[0];
		return true;
	}
	if (written_by(&run.parts[0]) >> ARM_SP & 1) {
		while (run.count < MAX_RUN && run.parts[run.count - 1].flow == FLOW_NEXT && extend_run(code, &run) &&
		       run.conditions[run.count - 1] == run.conditions[0])
			continue;
		if (run.conditions[run.count - 1] != run.conditions[0] || run.parts[run.count - 1].flow == FLOW_NEXT)
			run.count = 1;
	}
	join(&run, 4 * run.count, instruction);
	return true;
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	bool is_it = code->bytes.size >= 2 && code->bytes.data[1] == 0xbf && code->bytes.data[0] & 0xf;
	bool valid = !code->alternate_mode ? decode_arm(code, instruction)
		     : is_it               ? decode_it_block(code, instruction)
					   : arm_decode_thumb(code, instruction);

	if (instruction->flow == FLOW_CALL)
		emit_clobber(instruction, ARM_LR);
	if (instruction->flow == FLOW_JUMP && instruction->indirect && !instruction->table_entry_size)
		instruction->table_entry_size = 4;
	return valid;
}

static bool decode_in_any_order(const struct encoded *code, struct instruction *instruction)
{
	size_t unit = code->alternate_mode ? 2 : 4;
	uint8_t bytes[MAX_INSTRUCTION_SIZE];
	struct encoded swapped = *code;

	if (!code_order_is_big(code->machine, code->elf_flags))
		return decode(code, instruction);
	swapped.bytes = (struct bytes){bytes, (size_t)min_u64(code->bytes.size, sizeof bytes) / unit * unit};
	for (size_t i = 0; i < swapped.bytes.size; i++)
		bytes[i] = code->bytes.data[i ^ (unit - 1)];
	return decode(&swapped, instruction);
}

const struct decoder decoder_armeb = {.decode = decode_in_any_order,
				      .needs_flags = true,
				      .alignment = 4,
				      .call_sizes = {4, 2, 8},
				      .frame_registers = {7, 11}};

const struct decoder decoder_arm = {
	.decode = decode, .alignment = 4, .call_sizes = {4, 2, 8}, .frame_registers = {7, 11}};
