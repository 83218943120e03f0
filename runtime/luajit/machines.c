#include "runtime/luajit/machines.h"

static const struct luajit_machine machines[] = {
	/* rdx, rbx; rbp; rbp, rbx, r15, r14; r12, r13 */
	{EM_X86_64, 1, 3, 6, {6, 3, 15, 14}, {12, 13}},
};

const struct luajit_machine *luajit_machine(const struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf_machine == process->header.machine)
			return &machines[i];
	return NULL;
}
