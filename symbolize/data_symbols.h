/* The symbols of variables, by address. */
#pragma once

#include "process/process.h"

struct data_symbol {
	uint64_t start, size;
	const char *name; /* the linker's */
};

/* The module whose segments hold the address, be it in the part of .bss that no file maps; or NULL. */
struct module *data_symbols_module(const struct process *process, uint64_t address);

/* The variable that covers the address, or NULL. The first call for a module sorts its symbols. */
const struct data_symbol *data_symbols_at(struct process *process, uint64_t address);

/* Its name as the source has it, "queue_lock" or "shop::tills+40"; or NULL. */
const char *data_symbols_name(struct process *process, uint64_t address);
