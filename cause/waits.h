/* Which threads wait for which. */
#pragma once

#include "cause/inquiry.h"

/* Gives each task its system call and its wait, adds each cycle among them to the report, and marks its members. */
void waits_find(struct inquiry *inquiry);

/* Whether there are deadlocks, and all run through mutexes alone. Version 1 of the signature knows no others. */
bool waits_deadlock_on_mutexes(const struct inquiry *inquiry);
