#include "arch/arch.h"

extern const struct arch arch_x86_64;

static const struct arch *const architectures[] = {
	&arch_x86_64,
};

const struct machine *arch_find_machine(const struct elf_header *header)
{
	for (size_t i = 0; i < COUNT_OF(architectures); i++) {
		const struct machine *machine = &architectures[i]->machine;
		if (machine->elf_machine == header->machine && machine->encoding.word == header->encoding.word &&
		    machine->encoding.big_endian == header->encoding.big_endian)
			return machine;
	}
	return NULL;
}
