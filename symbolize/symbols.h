/* A module's symbols, from its binary and its debug file. Addresses are those of the process. */
#pragma once

#include "process/process.h"

struct code_symbol {
	uint64_t start, size; /* a label of size 0 covers its own address alone; a function of size 0 may get one */
	const char *name;     /* NULL for no symbol */
	uint8_t type, binding;
	bool alternate_mode; /* Thumb */
	bool stretched;      /* its size is the distance to the next symbol */
	const char *twin; /* from symbols_cover(): another function of the program's that has the same code, or NULL */
};

/* The best symbol for each of the sorted addresses, in one pass over the tables. */
void symbols_cover(struct process *process, struct module *module, const uint64_t *addresses, size_t count,
		   struct code_symbol *found);

/* All symbols of code by address, the best of each set of aliases. The first call sorts them. */
const struct code_symbol *symbols_sorted(struct process *process, struct module *module, size_t *count);

/* The sorted symbol that covers the address, or NULL. */
const struct code_symbol *symbols_at(struct process *process, struct module *module, uint64_t address);

/* The address of a function or variable that the module defines, or 0. Takes a pass over the tables. */
uint64_t symbols_address(struct process *process, struct module *module, const char *name);

/* The same for several names, quickly: among the exported symbols, or among all where the binary exports none. */
void symbols_exported(struct process *process, struct module *module, const char *const *names, size_t count,
		      uint64_t *addresses);

enum {
	SYMBOLS_TABLES = 2
};

/* The full table and the dynamic one. Either may be empty. */
const struct symbol_table *symbols_tables(struct process *process, struct module *module);

/* Where data_symbols.c keeps what it has worked out. */
struct data_symbols **symbols_data_slot(struct process *process, struct module *module);
