/* Rows for Go's frames, from the sizes in its table and from what its runtime is known to do. */
#pragma once

#include "cfi/row.h"
#include "runtime/go/table.h"

/* The row at an address of the function. NULL if there is none, or none that holds for every frame. */
const struct row *go_row(const struct go_function *function, uint64_t address, bool interrupted);

/* Whether the function moves between a goroutine's stack and its thread's, so that each frame has its own row. */
bool go_switches_stacks(const struct go_function *function);

/* The row of one frame in such a function, or NULL if the runtime's records do not give it. */
const struct row *go_switch_row(const struct go_function *function, const struct registers *registers);
