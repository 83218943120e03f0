/* Making a report short: cycles within a stack, and threads with the same stack. */
#pragma once

#include "report/build/builder.h"

/* Keeps only the first round of each long cycle, and marks its first frame. */
void fold_cycles(struct builder *builder, struct report_thread *thread);

/* Links the report's threads that have the same stack. The crashed one always stands alone. */
void fold_threads(struct builder *builder);
