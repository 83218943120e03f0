/* A call, a jump or a return that went astray. */
#pragma once

#include "cause/fault_state.h"

/* Each says whether that is what happened, and then sets the finding. The first is for a processor that has taken the
 * branch, and the second for one that refuses to, because the address is not canonical. */
bool branch_judge_taken(const struct fault *fault, struct finding *finding);
bool branch_judge_refused(const struct fault *fault, struct finding *finding);

/* For SEGV_CPERR: a shadow stack or a check of branch targets stopped it. */
struct finding branch_judge_protected(const struct fault *fault);
