/* The instructions around a frame. */
#pragma once

#include "report/answers.h"
#include "report/build/builder.h"

/* Without a frame, around the instruction that faulted; after a signal that none caused, around the blamed call. */
void disassembly_add(struct builder *builder, const struct task *task, const struct report_frame *frame,
		     struct report_answers *answers);
