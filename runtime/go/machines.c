#include "runtime/go/machines.h"

static const struct go_convention conventions[] = {
	{EM_X86_64, 14, 6, 12, 0},
	{EM_386, NO_REGISTER, NO_REGISTER, 5, 0},
	{EM_AARCH64, 28, NO_REGISTER, 20, 16},
	{EM_ARM, 10, NO_REGISTER, 4, 4},
	{EM_PPC64, 30, NO_REGISTER, 15, 32},
	{EM_RISCV, 27, NO_REGISTER, 18, 8},
	{EM_S390, 13, NO_REGISTER, 7, 8},
};

static const struct go_handmade handmade_frames[] = {
	{EM_X86_64, CALLED_FROM_C, 0, -8, 6},          {EM_AARCH64, CALLED_FROM_C, 0, -8, 29},
	{EM_ARM, SIGNAL_HANDLER, 32, -4, NO_REGISTER}, {EM_PPC64, SIGNAL_HANDLER, 0, 16, NO_REGISTER},
	{EM_PPC64, CALLED_FROM_C, 0, 16, NO_REGISTER},
};

const struct go_convention *go_convention(uint16_t elf_machine)
{
	for (size_t i = 0; i < COUNT_OF(conventions); i++)
		if (conventions[i].elf_machine == elf_machine)
			return &conventions[i];
	return NULL;
}

const struct go_handmade *go_handmade_frame(uint16_t elf_machine, enum go_role role)
{
	for (size_t i = 0; i < COUNT_OF(handmade_frames); i++)
		if (handmade_frames[i].elf_machine == elf_machine && handmade_frames[i].role == role)
			return &handmade_frames[i];
	return NULL;
}
