#include "report/build/slim_pages.h"

enum {
	RED_ZONE_SIZE = 512,       /* the largest of any ABI: what a function may use below sp */
	MAX_STACK_SIZE = 16 << 20, /* a longer stretch of one mapping is a heap that holds stacks */
	MAX_TOP_SIZE = 256 * 1024, /* above the outermost frame: the arguments and environment, or the thread's TLS */
	OUTERMOST_FRAME_SIZE = 8192,
};

/* Keeps the stack from one frame's sp up to its caller's, which is 0 if there is no caller. */
static void keep_frame(struct slim *slim, uint64_t sp, uint64_t caller, bool complete)
{
	struct stack_extent stack = mapping_stack(slim->process, sp);

	if (!stack.mapping || stack.start - min_u64(stack.start, sp) > MAX_STACK_SIZE)
		return;
	uint64_t start = max_u64(sp, stack.start), size = stack.end - start;
	if (caller >= sp && caller <= stack.end && caller - sp <= MAX_STACK_SIZE)
		size = caller - min_u64(caller, start);
	else if (!complete) /* someone who has more binaries will walk further */
		size = size <= MAX_STACK_SIZE ? size : MAX_TOP_SIZE;
	else if (size > MAX_TOP_SIZE)
		size = OUTERMOST_FRAME_SIZE;
	slim_keep(slim, start, min_u64(RED_ZONE_SIZE, start - stack.start), size);
}

static void keep_stack(struct slim *slim, const struct report_thread *thread)
{
	uint64_t sp = 0, bsp = 0;

	vec_each (frame, &thread->frames) {
		if (frame->sp && frame->sp != sp) {
			if (sp)
				keep_frame(slim, sp, frame->sp, true);
			sp = frame->sp;
		}
		if (frame->extra && frame->extra->bsp.known) {
			/* A register stack grows upwards, so the callee's registers lie above. */
			uint64_t size = bsp - frame->extra->bsp.value;
			bsp = frame->extra->bsp.value;
			slim_keep(slim, bsp, 0, size <= MAX_STACK_SIZE ? size : MEMORY_PAGE_SIZE);
		}
	}
	if (sp)
		keep_frame(slim, sp, 0, thread->complete);
}

struct slim slim_pages(struct process *process, const struct report *report)
{
	struct slim slim = {.process = process};

	slim_keep_served(&slim);
	vec_each (thread, &report->threads)
		keep_stack(&slim, thread);
	slim_keep_for_debuggers(&slim);
	return slim;
}
