#include "hook/shorten.h"

#include "report/tasks.h"

enum {
	STACKS_PER_FRAME = 64 /* how many threads stay for each frame that a stack may have */
};

static const char warning[] = "this report was shortened to spare the quota; corewalk gives all of it from the core";

/* A folded cycle stays whole, or goes. */
static bool cut_stack(struct report_thread *thread, size_t most)
{
	size_t kept = 0;

	if (thread->frames.count <= most)
		return false;
	for (size_t next = 0; next <= most;) {
		const struct report_extra *extra = thread->frames.at[next].extra;
		kept = next;
		next += extra && extra->repeat_count ? extra->repeat_length : 1;
	}
	thread->frames.count = kept;
	thread->complete = false;
	thread->end = "the stored report leaves out the further frames";
	return true;
}

size_t shorten_report(struct arena *arena, struct report *report, size_t most)
{
	size_t frames = 0;
	bool cut = report->threads.count > most * STACKS_PER_FRAME;

	report->threads.count = (size_t)min_u64(report->threads.count, most * STACKS_PER_FRAME);
	vec_each (thread, &report->threads) {
		cut |= cut_stack(thread, most);
		frames += thread->frames.count;
	}
	size_t task_frames = 0;
	if (report->tasks)
		vec_each (group, &report->tasks->groups)
			task_frames += (*group)->count * (1 + (*group)->stack->frames.count);
	if (task_frames > most * STACKS_PER_FRAME) {
		report->tasks = NULL;
		task_frames = 0;
		cut = true;
	}
	if (cut && (!report->warnings.count || *vec_last(&report->warnings) != warning))
		vec_push(arena, &report->warnings, warning);
	return frames + task_frames;
}
