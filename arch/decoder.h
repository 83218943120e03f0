/* What code analysis needs to know of an instruction: where control goes, and what it does to the registers that may
 * hold a stack address, a frame's size or a value of the caller's. */
#pragma once

#include "process/machine.h"

/* Registers go by their DWARF numbers below 32, and by these. */
enum {
	DECODER_LINK = 32, /* a link register with a higher DWARF number */
	DECODER_SCRATCH,   /* for the decoder's own use */
	DECODER_REGISTERS,
	DECODER_ZERO = DECODER_REGISTERS, /* reads as 0, and ignores what is written */
	DECODER_OTHER,                    /* reads as unknown, and ignores what is written */
};

enum {
	MAX_EFFECTS = 8,
	MAX_INSTRUCTION_SIZE = 20, /* a decoder may join a few instructions that only make sense together */
};

enum effect_kind {
	EFFECT_SET,      /* to = base + offset */
	EFFECT_ADD,      /* to = base + other */
	EFFECT_SUBTRACT, /* to = base - other */
	EFFECT_MASK,     /* to = base & mask | offset */
	EFFECT_SHIFT,    /* to = base << offset */
	EFFECT_LITERAL,  /* to = the word at instruction.literal */
	EFFECT_LOAD,     /* the registers in `mask`, lowest first = the words from base + other + offset on */
	EFFECT_STORE,    /* the reverse */
	EFFECT_COMPARE,  /* base is compared with other */
};

struct effect {
	uint8_t kind; /* an enum effect_kind */
	uint8_t to, base, other;
	int32_t offset;
	uint64_t mask;
};

enum flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_STOP, /* a trap */
};

struct instruction {
	uint8_t size;
	uint8_t flow;        /* an enum flow */
	bool conditional;    /* control may also go on to the next instruction, and then the effects do not apply */
	bool effects_always; /* but these do: they are those of its delay slot */
	bool indirect;       /* a jump or call without `target` */
	bool padding;
	bool loads_half; /* it only loads 4 bytes into a register of 8, which counts as clobbered */
	uint8_t through; /* the register that holds the destination of a return or an indirect jump */
	/* Not 0 if a table may follow an indirect jump, of the distances from its start to the targets. In entries of 1
	 * or 2 bytes they are halved. */
	uint8_t table_entry_size;
	uint8_t literal_size; /* not 0 if it reads a constant that lies among the code */
	uint16_t pops;        /* the bytes of arguments that a return takes off the stack */
	uint8_t effect_count;
	uint64_t target;   /* with machine.mode_bit for the alternate instruction set */
	uint64_t slot;     /* the fixed address that an indirect jump or call reads its destination from, or 0 */
	uint64_t literal;  /* the address of that constant */
	uint64_t clobbers; /* a bit for each register that is unknown after the effects */
	struct effect effects[MAX_EFFECTS];
};

/* The `size` bytes at base + index * scale + offset. */
struct memory_access {
	uint8_t base, index, scale, size;
	int64_t offset;
};

/* An instruction as a report shows it. */
struct instruction_details {
	char text[128];
	bool reads, writes; /* memory */
	bool address_known;
	uint64_t address; /* of the memory that it touches; of two places, the written one */
	bool null_base;   /* that address is an offset, or an element, counted from a register that holds 0 */
	struct memory_access access; /* the same in terms of registers; without a size if it cannot be said so */
};

struct encoded {
	struct bytes bytes; /* from the instruction on */
	uint64_t address;
	bool alternate_mode;
	const struct machine *machine;
	uint32_t elf_flags; /* of its module, for a decoder with `needs_flags`; 0 if they are not known */
	bool skim;          /* the instruction may go without what it does to registers */
};

struct decoder {
	/* Fills in an instruction that is all zeros. False if the bytes are none, or too few. */
	bool (*decode)(const struct encoded *code, struct instruction *instruction);

	/* Optional. */
	bool (*describe)(const struct encoded *code, const struct registers *registers,
			 struct instruction_details *details);

	uint8_t alignment;       /* of instructions; in the alternate mode it is 2 */
	uint8_t call_sizes[8];   /* the sizes that a call can have, the likeliest first, and then 0 */
	uint8_t call_alignment;  /* of sp at a call, if the call itself then pushes the return address; or 0 */
	bool needs_flags;        /* an opcode means something else in another release of the instruction set */
	bool callees_pop;        /* a function that returns a structure takes that pointer off the stack */
	uint8_t plt_header_size; /* of the code at the start of .plt, if the stubs push something before they go there
				  */
	uint8_t frame_registers[3]; /* those that compilers use as frame pointer, the likelier first, and then 0 */
};

extern const struct decoder decoder_x86_64, decoder_i386, decoder_aarch64, decoder_arm, decoder_ppc, decoder_s390,
	decoder_riscv;

/* For decoders. */

static inline uint32_t bit_field(uint64_t word, unsigned high, unsigned low)
{
	return (uint32_t)(word >> low & (((uint64_t)2 << (high - low)) - 1));
}

static inline int32_t signed_field(uint64_t word, unsigned high, unsigned low)
{
	return (int32_t)sign_extend(word >> low, high - low + 1);
}

static inline uint64_t register_bit(unsigned number)
{
	return (uint64_t)1 << number;
}

static inline void emit_clobber(struct instruction *instruction, unsigned number)
{
	instruction->clobbers |= register_bit(number);
}

static inline void emit(struct instruction *instruction, enum effect_kind kind, unsigned to, unsigned base,
			unsigned other, int64_t offset, uint64_t mask)
{
	if (offset != (int32_t)offset || instruction->effect_count == MAX_EFFECTS)
		instruction->clobbers |= kind == EFFECT_LOAD ? mask : register_bit(to);
	else
		instruction->effects[instruction->effect_count++] = (struct effect){
			(uint8_t)kind, (uint8_t)to, (uint8_t)base, (uint8_t)other, (int32_t)offset, mask};
}

static inline void emit_set(struct instruction *instruction, unsigned to, unsigned base, int64_t offset)
{
	emit(instruction, EFFECT_SET, to, base, DECODER_ZERO, offset, 0);
}

/* For EFFECT_ADD and EFFECT_SUBTRACT. */
static inline void emit_sum(struct instruction *instruction, enum effect_kind kind, unsigned to, unsigned base,
			    unsigned other)
{
	emit(instruction, kind, to, base, other, 0, 0);
}

static inline void emit_mask(struct instruction *instruction, unsigned to, unsigned base, uint64_t mask, int64_t bits)
{
	emit(instruction, EFFECT_MASK, to, base, DECODER_ZERO, bits, mask);
}

static inline void emit_shift(struct instruction *instruction, unsigned to, unsigned base, unsigned count)
{
	emit(instruction, EFFECT_SHIFT, to, base, DECODER_ZERO, count, 0);
}

static inline void emit_compare(struct instruction *instruction, unsigned base, unsigned other)
{
	emit(instruction, EFFECT_COMPARE, DECODER_OTHER, base, other, 0, 0);
}

/* A load or a store of whole registers. */
static inline void emit_transfer(struct instruction *instruction, bool load, uint64_t registers, unsigned base,
				 int64_t offset)
{
	emit(instruction, load ? EFFECT_LOAD : EFFECT_STORE, DECODER_OTHER, base, DECODER_ZERO, offset, registers);
}

static inline void emit_branch(struct instruction *instruction, enum flow flow, uint64_t target, bool conditional)
{
	instruction->flow = (uint8_t)flow;
	instruction->target = target;
	instruction->conditional = conditional;
}

static inline void emit_indirect(struct instruction *instruction, enum flow flow, unsigned through)
{
	instruction->flow = (uint8_t)flow;
	instruction->indirect = flow != FLOW_RETURN;
	instruction->through = (uint8_t)through;
}
