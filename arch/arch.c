#include "arch/arch.h"

extern const struct arch arch_aarch64;
extern const struct arch arch_aarch64_be;
extern const struct arch arch_arm;
extern const struct arch arch_armeb;
extern const struct arch arch_i386;
extern const struct arch arch_ia64;
extern const struct arch arch_loongarch64;
extern const struct arch arch_mips[];
extern const struct arch arch_ppc;
extern const struct arch arch_ppc64;
extern const struct arch arch_ppc64le;
extern const struct arch arch_riscv64;
extern const struct arch arch_s390;
extern const struct arch arch_s390x;
extern const struct arch arch_sparc64;
extern const struct arch arch_x32;
extern const struct arch arch_x86_64;

static const struct arch *const architectures[] = {
	&arch_aarch64,     &arch_aarch64_be, &arch_arm,     &arch_armeb,   &arch_i386,    &arch_ia64,
	&arch_loongarch64, &arch_mips[0],    &arch_mips[1], &arch_mips[2], &arch_mips[3], &arch_mips[4],
	&arch_mips[5],     &arch_ppc,        &arch_ppc64,   &arch_ppc64le, &arch_riscv64, &arch_s390,
	&arch_s390x,       &arch_sparc64,    &arch_x32,     &arch_x86_64,
};

const struct machine *arch_find_machine(const struct elf_header *header)
{
	for (size_t i = 0; i < COUNT_OF(architectures); i++) {
		const struct machine *machine = &architectures[i]->machine;
		if (machine->elf_machine == header->machine && machine->encoding.word == header->encoding.word &&
		    machine->encoding.big_endian == header->encoding.big_endian &&
		    (header->flags & machine->flags_mask) == machine->flags)
			return machine;
	}
	return NULL;
}
