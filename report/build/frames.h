/* From a thread's walk to its part of the report. */
#pragma once

#include "report/build/sites.h"

/* Gives the task's report a frame for each site of each frame of its stack. */
void frames_build(struct builder *builder, const struct sites *sites, struct task *task);

/* Applies --skip and --max-frames. */
void frames_trim(struct builder *builder, struct report_thread *thread);

/* Adds the registers of the innermost frame. */
void frames_add_registers(struct builder *builder, struct task *task);
