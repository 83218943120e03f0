/* The text that a failed assertion or check leaves before it calls abort(). */
#pragma once

#include "runtime/runtime.h"

/* For runtime.explain. */
void glibc_explain(void *process, const struct incident *incident, struct findings *out);
