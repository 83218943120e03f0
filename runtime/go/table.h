/* The table of functions that Go's runtime uses for its own tracebacks, from Go 1.18 on. Stripping leaves it alone. */
#pragma once

#include "symbolize/symbolize.h"

enum {
	GO_NEWEST_MINOR_VERSION = 27 /* that has been tested */
};

struct go_span {
	uint64_t start, end;
};

struct go_table {
	struct process *process;
	struct module *module;
	const char *version;    /* such as "1.22.3"; NULL if Go did not build the module */
	unsigned minor_version; /* 0 if not known */
	bool has_start_lines;   /* Go 1.20 changed two structures */
	uint8_t quantum;        /* the unit of steps in the code */
	uint64_t function_count;
	uint64_t names_at; /* from the header */
	struct bytes names, units, files, steps, functions;
	uint64_t text;            /* the address in the process that the functions' offsets count from */
	uint64_t function_data;   /* the same for their inline trees, or 0 */
	uint64_t types;           /* and for the names of types */
	struct go_span data, bss; /* variables that hold pointers */
	bool relocated;           /* the file leaves its pointers to the dynamic linker */
};

enum {
	GO_TOP_FRAME = 1, /* it is the outermost on its stack */
	GO_WRITES_SP = 2, /* it sets sp in a way that its frame sizes do not show */
};

struct go_function {
	const struct go_table *table;
	uint64_t start, end;
	const char *name;
	uint8_t flags;
	uint32_t unit;
	uint32_t sizes, files, lines, inlined; /* offsets of runs of steps, or 0 */
	uint32_t inline_tree;                  /* an offset, or UINT32_MAX */
};

/* Parses the header that the bytes begin with, and sets the fields from `has_start_lines` to `text`.
 * `text` is then as the file has it, which may be 0. */
bool go_table_parse(struct bytes bytes, struct encoding encoding, struct go_table *table);

/* Reads the module's table. `text` is 0 if it has none; that takes next to no time where Go did not build it. */
void go_table_open(struct process *process, struct module *module, struct go_table *table);

/* Adds a warning that names the module and Go's version, and goes on with `trouble`. */
void go_warn(const struct go_table *table, const char *trouble);

/* The pointer that the linker put at an address of the module, or 0. */
uint64_t go_static_pointer(const struct go_table *table, uint64_t address);

/* The function at an address, and that with an index below `function_count`. */
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function);
bool go_table_function(const struct go_table *table, uint64_t index, struct go_function *function);

/* How far sp lies below where it was at the function's entry. False if the table does not say. */
bool go_frame_size(const struct go_function *function, uint64_t address, uint32_t *size);

/* Gives a place in the function its symbol and locations. */
void go_name_place(const struct go_function *function, bool names_only, struct place *place);
