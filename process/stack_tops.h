/* With many threads, a sixth of a report's time goes into reading a page of each stack. A second thread does that ahead
 * of the walk. */
#pragma once

#include "process/state.h"

/* For a walk of all threads, in their order. It does nothing if they are few, or the source serves one thread only. */
void stack_tops_start(struct process *process);

/* The page, if it has been read by now and holds the address; or NULL. It lives as long as the process. */
const struct memory_page *stack_tops_page(const struct process *process, uint64_t address);
