#include "arch/syscall_abi.h"

enum {
	A0 = 10,
	A1,
	A2,
	A3,
	A4,
	A5,
	A7 = 17
};

static const char names[] =
#include "arch/riscv/syscalls.inc"
	;

const struct syscall_abi syscalls_riscv64 = {
	SYSCALL_NAMES(names),
	.number = A7,
	.result = A0,
	.args = {A0, A1, A2, A3, A4, A5},
	.instructions = {{"\x73\x00\x00\x00", 4}}, /* ecall */
};
