/* The distinct addresses of all stacks, each symbolized once. */
#pragma once

#include "report/build/builder.h"

struct sites {
	struct map by_pc[2]; /* by frame.exact_pc */
	struct map shared;   /* the places that have a twin, by address */
	struct map called;   /* the sites of frames there, by their own address and their caller's */
};

/* Collects and names the addresses of every task's stack. */
struct sites *sites_build(struct builder *builder, const struct tasks *tasks);

/* The sites of one of those frames: its inlined calls, innermost first, and then the first that is not inlined. */
static inline const struct report_site *sites_of(const struct sites *sites, const struct frame *frame)
{
	return map_get(&sites->by_pc[frame->exact_pc], frame->pc);
}

/* In code that functions share, the sites as the frame's caller in the stack names them. Otherwise NULL. */
const struct report_site *sites_by_caller(const struct sites *sites, const struct stack *stack,
					  const struct frame *frame);

/* The better of the two. */
static inline const struct report_site *sites_in_stack(const struct sites *sites, const struct stack *stack,
						       const struct frame *frame)
{
	return (sites->called.count ? sites_by_caller(sites, stack, frame) : NULL) ?: sites_of(sites, frame);
}
