/* JavaScript frames, in place of a thread's frames in V8's code. */
#pragma once

#include "runtime/v8/engine.h"

/* Whether the frame is in code that V8 made, at run time or when it was built. */
bool v8_frame_is_generated(struct process *process, const struct module *module, const struct task *task,
			   const struct report_frame *frame);

void v8_frames_add(struct v8 *v8, struct task *task, struct frame_sink *out);
