#include "arch/syscall_abi.h"

static const char names[] =
#include "arch/arm/syscalls.inc"
	;

const struct syscall_abi syscalls_arm = {
	SYSCALL_NAMES(names),
	.number = 7,
	.result = 0,
	.args = {0, 1, 2, 3, 4, 5},
	.first_saved = 17,
	.instructions = {{"\x00\xdf", 2}, {"\x00\x00\x00\xef", 4}}, /* svc 0, in Thumb and in ARM code */
};
