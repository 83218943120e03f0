/* Threads that wait for each other's pthread mutexes. */
#pragma once

#include "triage/builder.h"

/* Adds each cycle among the subjects to the report, and marks its members. */
void deadlock_find(struct builder *builder);
