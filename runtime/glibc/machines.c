#include "runtime/glibc/machines.h"

/* Two words, or what a long double needs. */
unsigned glibc_malloc_alignment(const struct machine *machine)
{
	return machine->register_size == 4 && (machine->elf_machine == EM_ARM || machine->elf_machine == EM_MIPS ||
					       machine->elf_machine == EM_S390)
		       ? 8
		       : 16;
}

/* x32 has it, and MIPS's n32 does not. */
bool glibc_has_wide_locks(const struct machine *machine)
{
	return (machine->elf_machine == EM_MIPS ? machine->encoding.word : machine->register_size) == 8;
}
