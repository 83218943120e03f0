/* What the decoders of ARM and Thumb code share. Each decodes one instruction as if it had no condition. */
#pragma once

#include "arch/decoder.h"

enum {
	ARM_SP = 13,
	ARM_LR,
	ARM_PC,
	ARM_ALWAYS = 14, /* as a condition */
};

/* Data processing. Thumb numbers these otherwise. */
enum arm_operation {
	ARM_OTHER,
	ARM_TEST, /* sets only flags */
	ARM_ADD,
	ARM_SUBTRACT,
	ARM_COMPARE,
	ARM_MOVE,
	ARM_MOVE_NOT,
	ARM_AND,
	ARM_CLEAR,
};

/* A load or a store at a register plus a constant. */
struct arm_access {
	bool load, whole;    /* `whole` is false for bytes and halves */
	bool before, update; /* the offset applies to the access; the base keeps it */
	unsigned base;
	int32_t offset;
	uint64_t first, second; /* sets of registers; those of `second` lie a word further on */
	uint8_t size;           /* in bytes, for a constant among the code */
};

void arm_decode_arm(const struct encoded *code, uint32_t word, struct instruction *instruction);
bool arm_decode_thumb(const struct encoded *code, struct instruction *instruction);

/* The pc as an operand is of no use to the analysis. */
static inline unsigned arm_operand(unsigned number)
{
	return number == ARM_PC ? DECODER_OTHER : number;
}

void arm_with_immediate(struct instruction *instruction, enum arm_operation operation, unsigned to, unsigned base,
			uint32_t immediate);
void arm_with_register(struct instruction *instruction, enum arm_operation operation, unsigned to, unsigned base,
		       unsigned other);
void arm_move_half(struct instruction *instruction, unsigned to, bool top, uint32_t half);
void arm_access(const struct encoded *code, struct instruction *instruction, struct arm_access access);
void arm_exchange(struct instruction *instruction, bool links, unsigned through);

/* These have the same fields in both sets: ldm and stm, and the instructions of coprocessors. */
void arm_multiple(const struct encoded *code, uint32_t word, struct instruction *instruction);
void arm_coprocessor(const struct encoded *code, uint32_t word, struct instruction *instruction);
