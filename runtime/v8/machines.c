#include "runtime/v8/machines.h"

static const struct v8_machine machines[] = {
	{EM_X86_64, 6, 12, 9},
	{EM_AARCH64, 29, 20, 19},
};

const struct v8_machine *v8_machine_of(const struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf_machine == process->header.machine && process->encoding.word == 8 &&
		    !process->encoding.big_endian)
			return &machines[i];
	return NULL;
}
