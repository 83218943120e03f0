/* The distinct addresses of all stacks, each symbolized once. */
#pragma once

#include "report/build/builder.h"

/* Collects and names the addresses of every task's stack. */
struct sites *sites_build(struct builder *builder, const struct tasks *tasks);

/* The sites of one of those frames: its inlined calls, innermost first, and then the first that is not inlined. */
const struct report_site *sites_of(const struct sites *sites, const struct frame *frame);

/* The same, but in code that functions share, as the frame's caller in the stack names it. */
const struct report_site *sites_in_stack(const struct sites *sites, const struct stack *stack,
					 const struct frame *frame);
