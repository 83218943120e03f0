/* Which threads wait for which. */
#pragma once

#include "cause/inquiry.h"

/* Adds each cycle among the tasks to the report, and marks its members. */
void waits_find(struct inquiry *inquiry);
