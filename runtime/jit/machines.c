#include "runtime/jit/machines.h"

static const struct relocation_kind kinds[] = {
	{EM_X86_64, R_X86_64_64, 8, false},
	{EM_X86_64, R_X86_64_32, 4, false},
	{EM_X86_64, R_X86_64_PC64, 8, true},
	{EM_X86_64, R_X86_64_PC32, 4, true},
	{EM_386, R_386_32, 4, false},
	{EM_386, R_386_PC32, 4, true},
	{EM_AARCH64, R_AARCH64_ABS64, 8, false},
	{EM_AARCH64, R_AARCH64_ABS32, 4, false},
	{EM_AARCH64, R_AARCH64_PREL64, 8, true},
	{EM_AARCH64, R_AARCH64_PREL32, 4, true},
	{EM_ARM, R_ARM_ABS32, 4, false},
	{EM_ARM, R_ARM_REL32, 4, true},
	{EM_PPC64, R_PPC64_ADDR64, 8, false},
	{EM_PPC64, R_PPC64_ADDR32, 4, false},
	{EM_PPC64, R_PPC64_REL64, 8, true},
	{EM_PPC64, R_PPC64_REL32, 4, true},
	{EM_S390, R_390_64, 8, false},
	{EM_S390, R_390_32, 4, false},
	{EM_S390, R_390_PC64, 8, true},
	{EM_S390, R_390_PC32, 4, true},
};

static const struct dialect dialects[] = {
	{EM_X86_64, 1, 6, {0}},   {EM_386, 1, 5, {0, 2, 1, 3, 6, 7, 5, 4}},
	{EM_AARCH64, 4, 29, {0}}, {EM_ARM, 4, 11, {0}},
	{EM_PPC64, 4, 31, {0}},   {EM_RISCV, 1, 8, {0}},
	{EM_S390, 1, 11, {0}},
};

const struct relocation_kind *jit_relocation_kind(uint16_t elf_machine, uint64_t type)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].elf_machine == elf_machine && kinds[i].type == type)
			return &kinds[i];
	return NULL;
}

const struct dialect *jit_dialect(uint16_t elf_machine)
{
	for (size_t i = 0; i < COUNT_OF(dialects); i++)
		if (dialects[i].elf_machine == elf_machine)
			return &dialects[i];
	return NULL;
}

bool jit_aligns_wide_members(const struct process *process)
{
	return process->header.machine != EM_386;
}

uint64_t jit_result_of_getter(struct process *process, uint64_t getter)
{
	static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, lea_rax[] = {0x48, 0x8d, 0x05};
	uint8_t buffer[sizeof endbr64 + sizeof lea_rax + 4];
	struct reader code = reader_of((struct bytes){buffer, memory_read_some(process, getter, buffer, sizeof buffer)},
				       process->encoding);

	if (!bytes_equal(reader_bytes(&code, sizeof endbr64), (struct bytes){endbr64, sizeof endbr64}))
		reader_seek(&code, 0);
	if (process->header.machine != EM_X86_64 ||
	    !bytes_equal(reader_bytes(&code, sizeof lea_rax), (struct bytes){lea_rax, sizeof lea_rax}))
		return 0;
	uint64_t distance = (uint64_t)reader_int(&code, 4);
	return code.failed ? 0 : getter + code.offset + distance;
}
