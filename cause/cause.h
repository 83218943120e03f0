/* Why the process died. */
#pragma once

#include "cause/inquiry.h"

/* Whether the core was taken from a process that lived on. */
bool cause_is_snapshot(const struct process *process);

/* Whether other threads than the one that took the signal can bear on the cause. */
bool cause_needs_all_threads(const struct process *process);

/* Gives the report the crash of another report on the same process. It keeps its own frames where they agree. */
void cause_adopt(struct arena *arena, struct report *report, const struct report_crash *other);

/* Fills in the report's crash and deadlocks, and sets the culprit. */
void cause_find(struct inquiry *inquiry, bool with_signature);
