/* The byte order of instructions, which is not always that of data. */
#pragma once

#include "arch/decoder.h"

#include <elf.h>

/* On aarch64 they are little-endian. So they are on big-endian arm from ARMv6 on, where the linker marks a module as
 * BE8. One whose `elf_flags` are not known, and so 0, is taken for such. */
static inline bool code_order_is_big(const struct machine *machine, uint32_t elf_flags)
{
	return machine->encoding.big_endian && machine->elf_machine != EM_AARCH64 &&
	       (machine->elf_machine != EM_ARM || (elf_flags && !(elf_flags & EF_ARM_BE8)));
}
