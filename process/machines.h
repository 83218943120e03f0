/* The machines that Linux has run on and that have no descriptor: the little that their reports need. */
#pragma once

#include "process/signal_abi.h"
#include "process/state.h"

struct other_machine {
	uint16_t elf_machine;
	const char *name;
	const struct signal_abi *signals; /* NULL for the common numbers */
	bool packs_words;                 /* a word may follow two bytes without padding, also in NT_PRSTATUS */
};

/* SPARC and Alpha number their signals as BSD does. */
extern const struct signal_abi machines_bsd_signals;

/* NULL if the process has a descriptor, or if its number is not in the table. */
const struct other_machine *machines_other(const struct process *process);

/* "m68k", or "machine number 4660". */
const char *machines_describe(const struct process *process);
