/* What the other threads add to the cause: a hang that the process was stopped or killed in, or a race with exit(). */
#pragma once

#include "cause/inquiry.h"

/* Comes after waits_find() and after all other findings, whose wording it keeps. */
void hangs_explain(const struct inquiry *inquiry, struct findings *findings);

/* The first line, if the conclusion is such a hang; or NULL. It leads with the hang, and not with the signal. */
const char *hangs_summarize(const struct inquiry *inquiry, const struct finding *finding);

/* If the crash is such a hang: the program's functions that its threads wait in, sorted, one on a line. Else NULL. */
const char *hangs_functions(const struct inquiry *inquiry);
