/* What the parts of the MIPS descriptors share. */
#pragma once

#include "arch/idioms.h"
#include "arch/syscall_abi.h"

/* DWARF numbers, which are the registers' own. */
enum {
	V0 = 2,
	A0 = 4,
	A1,
	A2,
	A3,
	S0 = 16,
	S7 = 23,
	T9 = 25,
	GP = 28,
	SP,
	S8,
	RA,
	F0,
};

enum {
	O32_PADDING = 6, /* words of pr_reg ahead of $0 */

	/* Whole instructions, and those that take a register or a constant in their low bits. */
	WORD_SYSCALL = 0x0000000c,
	WORD_RETURN = 0x03e00008,
	WORD_HALT = 0x1000ffff, /* b . */
	WORD_LOAD_V0 = 0x24020000,
};

extern const struct decoder decoder_mips;
extern const struct syscall_abi syscalls_mips_o32, syscalls_mips_n32, syscalls_mips_n64;

/* The instruction that can have faulted with the pc here. False if the bytes are too few. */
bool mips_faulting_word(const struct encoded *code, uint32_t *word);

/* For decoder.describe. It knows only loads and stores. */
bool mips_describe(const struct encoded *code, const struct registers *registers, struct instruction_details *details);

/* For decoder.decode. */
bool mips16_decode(const struct encoded *encoded, struct instruction *instruction);

/* The target of a jump at `address`, which stays within 256 MiB. */
static inline uint64_t mips_in_region(uint64_t address, uint32_t index)
{
	return (address + 4) >> 28 << 28 | (uint64_t)index << 2;
}

static inline unsigned mips_register(uint32_t word, unsigned low)
{
	return bit_field(word, low + 4, low) ?: DECODER_ZERO;
}

/* The instruction `index` words on. False if the bytes are too few. */
static inline bool mips_word(const struct encoded *code, unsigned index, uint32_t *word)
{
	struct reader reader = reader_at(code->bytes, (uint64_t)4 * index, code->machine->encoding);

	*word = reader_u32(&reader);
	return !reader.failed;
}
