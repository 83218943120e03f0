/* ARM's own unwind tables: the index in .ARM.exidx, and the longer entries in .ARM.extab.
 *
 * An entry undoes the whole prologue of its function. It holds at calls, but not at every instruction. */
#pragma once

#include "cfi/row.h"

/* Bytes of a module, and the address of the first. */
struct exidx_area {
	struct bytes bytes;
	uint32_t address;
	bool big_endian;
};

/* The row for an address. `extab` gives the bytes from an address on. NULL if the index has no entry for it, or one
 * that is damaged or says that the function cannot be unwound: that is said of any code built without tables. */
const struct row *exidx_row(struct arena *arena, struct exidx_area index, uint32_t address,
			    struct bytes (*extab)(const void *context, uint32_t address), const void *context);

/* For arch.table_row. */
const struct row *exidx_module_row(struct process *process, struct module *module, uint64_t address, bool interrupted);
