#include "runtime/glibc/heap/activity.h"

#include "process/signals.h"

enum {
	MAX_ALLOCATOR_FRAMES = 12
};

static bool is_in_library(const struct malloc_heap *heap, const struct report_frame *frame)
{
	return module_at(heap->process, frame->site->pc) == heap->library;
}

bool activity_is_allocating(const struct malloc_heap *heap, const struct task *task, size_t first)
{
	static const char *const parts[] = {"alloc", "free",   "memalign", "_chunk",   "tcache",
					    "_heap", "heap_",  "arena",    "trim",     "brk",
					    "mmap",  "munmap", "mremap",   "mprotect", "madvise"};
	const struct report_frame *frame;

	for (size_t i = first; i - first < MAX_ALLOCATOR_FRAMES && (frame = task_frame(task, i)); i++) {
		if (!is_in_library(heap, frame) && !(frame->site->roles & ROLE_SYSTEM))
			break;
		for (size_t k = 0; frame->site->function && k < COUNT_OF(parts); k++)
			if (strstr(frame->site->function, parts[k]))
				return true;
	}
	return false;
}

/* Whether the thread stands where it does by its own doing, and was not stopped at some moment. */
static bool stopped_itself(const struct process *process, const struct task *task)
{
	const struct signal_info *signal = &process->signal;
	const struct report_frame *frame;

	if (task->report.syscall)
		return true;
	for (size_t i = 0; i < MAX_ALLOCATOR_FRAMES && (frame = task_frame(task, i)); i++)
		if (frame->site->roles & (ROLE_ABORT | ROLE_HEAP))
			return true;
	return task->report.crashed && ((signals_is_fault(signal) && signal->number != SIGNAL_TRAP) ||
					(process->threads.count == 1 && signal->detailed &&
					 signal->code == CODE_TKILL && signal->sender_pid == process->pid));
}

static bool may_be_inside(const struct malloc_heap *heap, const struct task *task)
{
	vec_each (frame, &task->native) {
		size_t index = (size_t)(frame - task->native.at);
		const struct frame_state *state = task->stack.frames.at[frame->walked].state;
		if (!state || !state->registers.interrupted || (!frame->walked && stopped_itself(heap->process, task)))
			continue;
		if ((is_in_library(heap, frame) && !frame->site->function) || activity_is_allocating(heap, task, index))
			return true;
	}
	return !task->native.count;
}

bool activity_is_possible(const struct malloc_heap *heap, const struct tasks *tasks)
{
	vec_each (task, tasks)
		if (may_be_inside(heap, task))
			return true;
	return tasks->count < heap->process->threads.count;
}
