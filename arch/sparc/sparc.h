/* What the files of SPARC share. */
#pragma once

#include "arch/decoder.h"
#include "arch/syscall_abi.h"

/* DWARF numbers. Those of the general registers are also their places in pr_reg. */
enum {
	G1 = 1,
	G6 = 6,
	G7,
	O0,
	O5 = 13,
	SP,
	O7, /* the address of the last call */
	L0,
	I0 = 24,
	I5 = 29,
	FP,
	I7,
	F0,
};

/* The words of pr_reg behind the general registers. */
enum {
	TSTATE = 32,
	TPC,
	TNPC,
	Y,
};

enum {
	STACK_BIAS = 2047, /* sp and fp point so far below their frames */
	CALL_SIZE = 8,     /* with the delay slot */
};

/* The highest two bits of an instruction. */
enum format {
	FORMAT_BRANCH,
	FORMAT_CALL,
	FORMAT_ARITHMETIC,
	FORMAT_MEMORY,
};

/* Operations of FORMAT_ARITHMETIC. */
enum {
	RETURN = 0x39,
	SAVE = 0x3c,
	RESTORE,
};

static inline unsigned sparc_operation(uint64_t word)
{
	return bit_field(word, 24, 19);
}

static inline bool sparc_is(uint64_t word, unsigned operation)
{
	return word >> 30 == FORMAT_ARITHMETIC && sparc_operation(word) == operation;
}

static inline bool sparc_has_constant(uint64_t word)
{
	return bit_field(word, 13, 13);
}

static inline uint64_t sparc_call_target(uint64_t address, uint64_t word)
{
	return address + (uint64_t)sign_extend(word, 30) * 4;
}

extern const struct decoder decoder_sparc;
extern const struct syscall_abi syscalls_sparc64;
