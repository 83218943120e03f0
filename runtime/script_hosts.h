/* What a thread's native frames tell of the interpreter that runs in them. */
#pragma once

#include "runtime/script_reader.h"
#include "runtime/task.h"

/* Whether the frame has a place of its own on the machine's stack. */
static inline bool script_is_host(const struct report_frame *frame)
{
	return !frame->virtual && !frame->site->inlined && frame->sp;
}

/* The next outer frame that has, or NULL. With NULL for `frame`, the innermost. */
const struct report_frame *script_next_host(const struct task *task, const struct report_frame *frame);

/* Loops over those, innermost first. */
#define script_each_host(frame, task)                                                \
	for (const struct report_frame *frame = script_next_host(task, NULL); frame; \
	     frame = script_next_host(task, frame))

bool script_symbol_begins(const struct report_frame *frame, const char *prefix);

/* Whether the frame is in the interpreter's module. */
bool script_is_inside(const struct script_reader *reader, const struct report_frame *frame);

/* Whether it is in code that was made at run time. */
static inline bool script_is_compiled(const struct script_reader *reader, const struct report_frame *frame)
{
	return !module_at(reader->process, frame->site->pc);
}

/* Whether it may hold the interpreter's data: it is one of those two, or the walk has lost its way at it, so that the
 * frames behind it count as its own. */
bool script_may_hold_state(const struct script_reader *reader, const struct task *task,
			   const struct report_frame *frame);

/* The frame in whose part of the stack the address lies, or NULL. The search begins at `from`, unless that is NULL. */
const struct report_frame *script_host_holding(const struct script_reader *reader, const struct task *task,
					       const struct report_frame *from, uint64_t address);

struct script_function {
	uint64_t start, size;
};

/* The function of the interpreter that holds the address, by its unwind table. All zeros if there is none. */
struct script_function script_function_at(struct script_reader *reader, uint64_t address);

/* Stripped interpreters export no way to a thread's state, but their frames are full of pointers to it. A test is shown
 * each word that points into writable memory, with where it lies or 0 for a register, and returns true to stop. */
typedef bool script_test(void *data, uint64_t word, uint64_t slot);

/* Searches a stack from `low` up to `high`, but not much further than a frame is long. */
bool script_search_stack(struct script_reader *reader, uint64_t low, uint64_t high, script_test *test, void *data);

/* Searches a frame, and the registers that it has kept. */
bool script_search_frame(struct script_reader *reader, const struct task *task, const struct report_frame *frame,
			 script_test *test, void *data);

/* Where a thread was stopped, at the innermost frame of the loop or below it. */
struct script_moment {
	const struct registers *registers; /* or NULL */
	bool in_loop;                      /* they are the loop's own */
};

/* `loop` may be NULL. */
struct script_moment script_moment_of(const struct task *task, const struct report_frame *loop);

/* A loop keeps its place in a register, and saves it only before calls that may need it. This gives the place, from
 * `first` to `last`, that the registers hold; else `saved` if a call may have saved it; else 0. `step` is the size of
 * an instruction. */
uint64_t script_current_pc(struct script_moment moment, uint64_t first, uint64_t last, uint64_t step, uint64_t saved);
