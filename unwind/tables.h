/* The row for an address from whichever tables describe it. */
#pragma once

#include "unwind/walker.h"

struct table_row {
	const struct row *row; /* NULL if no table gives one */
	enum method method;
	const char *damage;                   /* why a table that covers the address gave none */
	const struct runtime_instance *owner; /* which makes a row of `row_key` for each frame, if that is set */
	const void *row_key;

	/* For the methods that follow, where there is no row. */
	uint64_t function_start, function_end; /* as a runtime or a perf map gives them; otherwise 0 */
	bool frame_pointer_first;              /* the code keeps a frame pointer, and misleads code analysis */

	bool needs_registers; /* a runtime will ask for those of the frames here */
};

struct table_row tables_find(struct walker *walker, uint64_t address, bool interrupted);

/* The row to apply to one frame, or NULL. It is `tables->row`, except where a runtime has switched stacks and the row
 * depends on the frame. A row of METHOD_GO with `signal_frame` is that of a call which the runtime injected: the
 * caller was interrupted, but there is no trampoline. */
const struct row *tables_row(const struct table_row *tables, const struct registers *registers);
