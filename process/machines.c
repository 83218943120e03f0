#include "process/machines.h"

enum {
	EM_HEXAGON_LINUX = 164,
	EM_LOONGARCH_LINUX = 258,
};

/* clang-format off */
const struct signal_abi machines_bsd_signals = {.common = {
	[7] = SIGNAL_EMT, [10] = SIGNAL_BUS, [12] = SIGNAL_SYS, [16] = SIGNAL_URG, [17] = SIGNAL_STOP,
	[18] = SIGNAL_TSTP, [19] = SIGNAL_CONT, [20] = SIGNAL_CHLD, [23] = SIGNAL_IO, [29] = SIGNAL_PWR,
	[30] = SIGNAL_USR1, [31] = SIGNAL_USR2,
}};

static const struct signal_abi hppa_signals = {.common = {
	[7] = SIGNAL_STKFLT, [10] = SIGNAL_BUS, [12] = SIGNAL_XCPU, [16] = SIGNAL_USR1, [17] = SIGNAL_USR2,
	[18] = SIGNAL_CHLD, [19] = SIGNAL_PWR, [20] = SIGNAL_VTALRM, [21] = SIGNAL_PROF, [22] = SIGNAL_IO,
	[23] = SIGNAL_WINCH, [24] = SIGNAL_STOP, [25] = SIGNAL_TSTP, [26] = SIGNAL_CONT, [27] = SIGNAL_TTIN,
	[28] = SIGNAL_TTOU, [29] = SIGNAL_URG, [30] = SIGNAL_XFSZ,
}};
/* clang-format on */

static const struct other_machine machines[] = {
	{.elf_machine = EM_68K, .name = "m68k", .packs_words = true},
	{.elf_machine = EM_ALPHA, .name = "alpha", .signals = &machines_bsd_signals},
	{.elf_machine = EM_ALTERA_NIOS2, .name = "nios2"},
	{.elf_machine = EM_ARC_COMPACT, .name = "arc"},
	{.elf_machine = EM_ARCV2, .name = "arc"},
	{.elf_machine = EM_CRIS, .name = "cris", .packs_words = true},
	{.elf_machine = EM_CSKY, .name = "csky"},
	{.elf_machine = EM_HEXAGON_LINUX, .name = "hexagon"},
	{.elf_machine = EM_LOONGARCH_LINUX, .name = "loongarch"},
	{.elf_machine = EM_MICROBLAZE, .name = "microblaze"},
	{.elf_machine = EM_OPENRISC, .name = "openrisc"},
	{.elf_machine = EM_PARISC, .name = "hppa", .signals = &hppa_signals},
	{.elf_machine = EM_RISCV, .name = "riscv"},
	{.elf_machine = EM_SH, .name = "sh"},
	{.elf_machine = EM_SPARC, .name = "sparc", .signals = &machines_bsd_signals},
	{.elf_machine = EM_SPARC32PLUS, .name = "sparc", .signals = &machines_bsd_signals},
	{.elf_machine = EM_XTENSA, .name = "xtensa"},
};

const struct other_machine *machines_other(const struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(machines) && !process->machine; i++)
		if (machines[i].elf_machine == process->header.machine)
			return &machines[i];
	return NULL;
}

const char *machines_describe(const struct process *process)
{
	const struct other_machine *other = machines_other(process);

	return other ? other->name : arena_printf(process->arena, "machine number %u", process->header.machine);
}
