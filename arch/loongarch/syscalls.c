#include "arch/loongarch/loongarch.h"

static const char names[] =
#include "arch/loongarch/syscalls.inc"
	;

const struct syscall_abi syscalls_loongarch64 = {
	SYSCALL_NAMES(names),
	.number = A7,
	.result = A0,
	.args = {A0, A0 + 1, A0 + 2, A0 + 3, A0 + 4, A0 + 5},
	.first_saved = ORIGINAL_A0,
	.instructions = {{"\x00\x00\x2b\x00", 4}}, /* syscall 0 */
};
