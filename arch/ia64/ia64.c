#include "arch/ia64/context.h"
#include "arch/ia64/step.h"

/* The stepper reads the rest of the note, and adds the slot to the pc. */
static const struct register_run status_runs[] = {
	{0, IA64_STATIC_COUNT, 8, 0, 0},
	{REGISTER_PC, 1, 8, IA64_WORD_IP * 8, 0},
	{0},
};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {0}};

static const struct register_name register_names[] = {
	{"r", 0, IA64_STATIC_COUNT, 0}, {"nat", IA64_WORD_NAT, 1, 0},
	{"pr", IA64_WORD_PR, 1, 0},     {"b", IA64_WORD_B0, 8, 0},
	{"ip", IA64_WORD_IP, 1, 0},     {"cfm", IA64_WORD_CFM, 1, 0},
	{"psr", IA64_WORD_PSR, 1, 0},   {"rsc", IA64_WORD_RSC, 1, 0},
	{"bsp", IA64_WORD_BSP, 1, 0},   {"bspstore", IA64_WORD_BSPSTORE, 1, 0},
	{"rnat", IA64_WORD_RNAT, 1, 0}, {"ccv", IA64_WORD_CCV, 1, 0},
	{"unat", IA64_WORD_UNAT, 1, 0}, {"fpsr", IA64_WORD_FPSR, 1, 0},
	{"pfs", IA64_WORD_PFS, 1, 0},   {"lc", IA64_WORD_LC, 1, 0},
	{"ec", IA64_WORD_EC, 1, 0},     {0},
};

const struct arch arch_ia64 = {
	.machine =
		{
			.name = "ia64",
			.elf_machine = EM_IA_64,
			.encoding = {.word = 8},
			.register_size = 8,
			.notes = notes,
			.register_names = register_names,
			.sp = IA64_SP,
			.has_link_register = true,
			.long_double = LONG_DOUBLE_X87,
		},
	.stepper = &ia64_stepper,
};
