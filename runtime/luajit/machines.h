/* The registers of LuaJIT's interpreter, by DWARF number. */
#pragma once

#include "process/process.h"

struct luajit_machine {
	uint16_t elf_machine;
	uint8_t base, pc;
	uint8_t kept_base; /* holds the base across a call of a helper that needs no stack */
	uint8_t saved[4];  /* at an entry, each one word below the last, from the return address on */
	uint8_t lost[2];   /* the other preserved ones, which a trace saves by itself */
};

/* NULL for an architecture whose entries are laid out otherwise than in the table. */
const struct luajit_machine *luajit_machine(const struct process *process);
