/* Which of the source's pointers a bad access went through, and what was wrong with it. */
#pragma once

#include "cause/inquiry.h"

/* Sets crash.operand, and adds to the finding's details. */
void bad_pointer_explain(struct inquiry *inquiry, const struct incident *incident, struct finding *finding);
