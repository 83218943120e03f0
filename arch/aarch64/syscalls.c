#include "arch/syscall_abi.h"

static const char names[] =
#include "arch/aarch64/syscalls.inc"
	;

const struct syscall_abi syscalls_aarch64 = {
	SYSCALL_NAMES(names),
	.number = 8,
	.result = 0,
	.args = {0, 1, 2, 3, 4, 5},
	.instructions = {{"\x01\x00\x00\xd4", 4}}, /* svc 0 */
};
