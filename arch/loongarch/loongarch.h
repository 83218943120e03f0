/* What the files of LoongArch share. */
#pragma once

#include "arch/decoder.h"
#include "arch/syscall_abi.h"

/* DWARF numbers. Those of the general registers are also their places in pr_reg. */
enum {
	RA = 1,
	TP,
	SP,
	A0,
	A7 = 11,
	FP = 22,
	S8 = 31,
	F0,
	FS0 = 56,
	FS7 = 63,
};

/* The words of pr_reg behind the general registers. */
enum {
	ORIGINAL_A0 = 32,
	ERA,
	BAD_ADDRESS,
};

extern const struct decoder decoder_loongarch;
extern const struct syscall_abi syscalls_loongarch64;
