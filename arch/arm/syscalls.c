#include "arch/arm/armeb.h"

static const char names[] =
#include "arch/arm/syscalls.inc"
	;

#define CONVENTION SYSCALL_NAMES(names), .number = 7, .result = 0, .args = {0, 1, 2, 3, 4, 5}, .first_saved = 17

/* svc 0, in Thumb and in ARM code */
const struct syscall_abi syscalls_arm = {CONVENTION, .instructions = {{"\x00\xdf", 2}, {"\x00\x00\x00\xef", 4}}};
const struct syscall_abi syscalls_armeb = {
	CONVENTION, .instructions = {{"\x00\xdf", 2}, {"\x00\x00\x00\xef", 4}, {"\xef\x00\x00\x00", 4}}};
