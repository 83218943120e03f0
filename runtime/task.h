/* A thread that has been walked and named. */
#pragma once

#include "process/frame.h"
#include "process/process.h"
#include "report/report.h"

struct task {
	const struct thread *thread;
	struct stack stack;
	struct report_frames native; /* a frame for each site of each of the stack's; valid until the cause is found */
	struct report_thread report; /* its frames are those, with the ones that runtimes add among them */
	bool wanted;                 /* the first thread is walked even if not, for the cause */
	bool deadlocked;
};

/* Whether no runtime has added a frame. */
static inline bool task_is_all_native(const struct task *task)
{
	return task->report.frames.at == task->native.at;
}

struct tasks {
	struct task *at;
	size_t count, room;
};

/* A native frame, or NULL beyond the last. */
static inline const struct report_frame *task_frame(const struct task *task, size_t index)
{
	return index < task->native.count ? &task->native.at[index] : NULL;
}

/* The registers of one of its frames, or NULL if they were not kept. */
static inline const struct registers *task_registers(const struct task *task, const struct report_frame *frame)
{
	const struct frame_state *state = frame ? task->stack.frames.at[frame->walked].state : NULL;

	return state ? &state->registers : NULL;
}
