#include "report/build/origin_arguments.h"

#include "report/build/variables.h"

void origin_arguments_add(struct builder *builder, struct task *task)
{
	const struct build_options *options = builder->options;
	struct build_options with_arguments = *options;
	struct task alone = *task;
	bool found = false;

	vec_each (frame, &task->report.frames) {
		if (task != builder->culprit || frame->site != builder->report->crash.origin || found) {
			/* A runtime gives every frame's, before the origin is known. */
			if (frame->extra)
				frame->extra->args.count = 0;
			continue;
		}
		found = true;
		with_arguments.args = true;
		alone.report.frames = (struct report_frames){frame, 1, 1};
		builder->options = &with_arguments;
		variables_add(builder, &alone);
		builder->options = options;
	}
}
