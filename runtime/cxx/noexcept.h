/* The function that an exception may not leave. */
#pragma once

#include "runtime/finding.h"

/* Whether a function's table of handlers (its LSDA) is sound, and has no entry for the call at this offset in the
 * function. That is how gcc marks the calls of a noexcept function. */
bool cxx_table_omits_call(struct bytes table, struct encoding encoding, uint64_t offset);

/* The frame at which the incident's exception met noexcept, or NULL if it did not or that cannot be told. */
const struct report_frame *cxx_noexcept_frame(struct process *process, const struct incident *incident);
