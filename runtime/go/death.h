/* Why Go's runtime ended the process. Whatever the cause, it raises SIGABRT in the end, on any of its threads. */
#pragma once

#include "runtime/finding.h"
#include "runtime/go/layout.h"

/* See `first_signal` in struct runtime. */
bool go_first_signal(struct go *go, struct incident *incident);

void go_explain(struct go *go, const struct incident *incident, struct findings *out);
