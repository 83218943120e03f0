#include "runtime/glibc/machines.h"

/* Two words, or what a long double needs. */
unsigned glibc_malloc_alignment(const struct machine *machine)
{
	return machine->encoding.word == 4 && (machine->elf_machine == EM_ARM || machine->elf_machine == EM_S390) ? 8
														  : 16;
}
