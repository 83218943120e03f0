/* An interpreter's own stack, and how its calls are put among a thread's native frames.
 *
 * Each native call of the interpreter's loop carries out one *run* of the script's calls: those from its entry up to
 * the next call of native code. So the n-th run stands before the n-th frame of the loop. */
#pragma once

#include "runtime/runtime.h"
#include "runtime/script_hosts.h"

struct script_call {
	const struct location *location; /* without a function if the frame is half built */
	unsigned roles;
	uint32_t run;
};

/* All zeros is an empty one. */
struct script_stack {
	VEC(struct script_call) calls; /* innermost first */
	uint32_t runs;                 /* that have ended; its reader counts them */
	bool damaged;                  /* its links do not lead to its bottom, so none of it is believed */
	bool split;                    /* its outer runs have no frames of the loop on this native stack */

	VEC(const struct report_frame *) loops; /* innermost first */
};

/* Of its innermost run, once its loops are known. */
static inline struct script_moment script_stack_moment(const struct script_stack *stack, const struct task *task)
{
	return script_moment_of(task, stack->loops.count ? stack->loops.at[0] : NULL);
}

/* Adds the next outer call. */
void script_stack_push(struct script_reader *reader, struct script_stack *stack, const char *function, const char *file,
		       uint64_t line, unsigned roles);

/* Gives the calls to the sink. A run without a frame of the loop stands before `otherwise`. */
void script_stack_place(struct script_reader *reader, const struct script_stack *stack, const struct task *task,
			const struct report_frame *otherwise, struct frame_sink *out);

/* ROLE_LIBRARY for a site in the interpreter's module, if that is named for the language and so holds no program. */
unsigned script_module_role(const struct script_reader *reader, const struct report_site *site);
