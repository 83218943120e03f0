/* What big-endian arm has of its own. */
#pragma once

#include "arch/decoder.h"
#include "arch/syscall_abi.h"

extern const struct decoder decoder_armeb;
extern const struct syscall_abi syscalls_armeb;
