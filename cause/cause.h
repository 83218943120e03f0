/* Why the process died. */
#pragma once

#include "cause/inquiry.h"

/* Whether the core was taken from a process that lived on. */
bool cause_is_snapshot(const struct process *process);

/* Fills in the report's crash and deadlocks, and sets the culprit. */
void cause_find(struct inquiry *inquiry);
