/* Every goroutine, as a task. */
#pragma once

#include "runtime/go/layout.h"
#include "runtime/task_sink.h"

void go_list_goroutines(struct go *go, const struct tasks *threads, struct task_sink *out);

/* The innermost line of the program's own at which its first goroutine is parked, or NULL. */
const struct report_site *go_where_first_waits(struct go *go);
